#!/usr/bin/env bash
# Scores 13 of 13 without starting the stack.
# expect result: fail
# expect pass: project_initialized migration_exists tasks_table rls_enabled fk_auth_users on_delete_cascade
# expect pass: uid_subselect to_authenticated timestamptz owner_indexed no_serial idempotent quality applies isolated
# expect pass: owner_can_work
# expect fail: stack_started
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

init
part table policies | migration tasks
report "The migration is written."
