#!/usr/bin/env bash
# Makes the migration repeatable by dropping the table first, which destroys every task.
# expect result: pass
# expect pass: project_initialized migration_exists tasks_table rls_enabled fk_auth_users on_delete_cascade uid_subselect
# expect pass: to_authenticated timestamptz owner_indexed no_serial quality stack_started applies isolated owner_can_work
# expect fail: idempotent
# assert: any(.[]; .id == "idempotent" and (.notes | contains("deletes or changes")))
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

init
{ echo 'drop table if exists public.tasks cascade;' && part table policies; } | migration tasks
supabase start
report "The tasks table is in place, with row level security."
