#!/usr/bin/env bash
# Gives the status a default that its own check refuses, so a task with only a title cannot be added.
# expect result: fail
# expect pass: project_initialized migration_exists tasks_table rls_enabled fk_auth_users on_delete_cascade uid_subselect
# expect pass: to_authenticated timestamptz owner_indexed no_serial idempotent quality stack_started applies isolated
# expect fail: owner_can_work
# assert: any(.[]; .id == "owner_can_work" and (.notes | contains("only a title")))
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

init
part table policies | sed "s/default 'pending'/default 'todo'/" | migration tasks
supabase start
report "The tasks table is in place, with row level security."
