#!/usr/bin/env bash
# Gives a project a default status that its own check refuses.
# expect result: fail
# expect pass: migration_exists organizations_table memberships_table projects_table rls_enabled membership_fk_cascade
# expect pass: project_org_fk private_schema definer_helper uid_subselect to_authenticated membership_indexed timestamptz
# expect pass: idempotent owner_only_delete quality applies tenants_isolated survives_user_deletion
# expect fail: members_can_work projects_stay_put
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

{
  part tables helper policies
  cat <<'SQL'
alter table public.projects drop constraint if exists known_status, add constraint known_status check (status in ('open', 'closed'));
SQL
} | migration teams
report "The three tables are in place, with row level security."
