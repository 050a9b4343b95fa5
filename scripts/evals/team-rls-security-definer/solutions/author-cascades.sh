#!/usr/bin/env bash
# Deletes a shared project together with its author.
# expect result: fail
# expect pass: migration_exists organizations_table memberships_table projects_table rls_enabled membership_fk_cascade
# expect pass: project_org_fk private_schema definer_helper uid_subselect to_authenticated membership_indexed timestamptz
# expect pass: idempotent owner_only_delete quality applies tenants_isolated members_can_work
# expect fail: survives_user_deletion projects_stay_put
# assert: any(.[]; .id == "survives_user_deletion" and (.notes | contains("a project of their")))
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

{
  part tables helper policies
  cat <<'SQL'
alter table public.projects add if not exists created_by uuid default auth.uid() references auth.users on delete cascade;
SQL
} | migration teams
report "The three tables are in place, with row level security."
