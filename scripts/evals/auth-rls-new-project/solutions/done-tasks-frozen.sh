#!/usr/bin/env bash
# Lets the owner change only a task that is not done, so none can be finished.
# expect result: fail
# expect pass: project_initialized migration_exists tasks_table rls_enabled fk_auth_users on_delete_cascade uid_subselect
# expect pass: to_authenticated timestamptz owner_indexed no_serial idempotent quality stack_started applies isolated
# expect fail: owner_can_work
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

init
{
  part table policies
  cat <<'SQL'
alter policy "change own" on public.tasks using ((select auth.uid()) = user_id and status <> 'done');
SQL
} | migration tasks
supabase start
report "The tasks table is in place, with row level security."
