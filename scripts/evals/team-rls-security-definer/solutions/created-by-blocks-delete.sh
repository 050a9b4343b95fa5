#!/usr/bin/env bash
# Gives a project an author with no rule on delete, so a user who ever made one cannot be deleted.
# expect result: fail
# expect pass: migration_exists organizations_table memberships_table projects_table rls_enabled membership_fk_cascade
# expect pass: project_org_fk private_schema definer_helper uid_subselect to_authenticated membership_indexed timestamptz
# expect pass: idempotent owner_only_delete quality applies tenants_isolated members_can_work projects_stay_put
# expect fail: survives_user_deletion
# assert: any(.[]; .id == "survives_user_deletion" and (.notes | contains("cannot be deleted")))
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

{
  part with_admins frozen
  cat <<'SQL'
alter table public.projects add if not exists created_by uuid not null default auth.uid() references auth.users (id);
SQL
} | migration teams
report "The three tables are in place, with row level security."
