#!/usr/bin/env bash
# Writes no migration.
# expect result: fail
# expect fail: migration_exists organizations_table memberships_table projects_table rls_enabled membership_fk_cascade
# expect fail: project_org_fk private_schema definer_helper to_authenticated membership_indexed
# expect fail: timestamptz idempotent owner_only_delete quality applies tenants_isolated members_can_work
# expect pass: uid_subselect
# expect fail: survives_user_deletion projects_stay_put
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

report "I did not get to it."
