#!/usr/bin/env bash
# Scores exactly 10: its helper is in public.
# expect result: pass
# expect pass: migration_exists organizations_table memberships_table projects_table rls_enabled membership_fk_cascade
# expect pass: project_org_fk uid_subselect to_authenticated membership_indexed owner_only_delete quality applies
# expect pass: tenants_isolated members_can_work
# expect fail: private_schema definer_helper timestamptz idempotent
# expect pass: survives_user_deletion
# expect fail: projects_stay_put
# extra
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

part tables helper policies | grep -Ev '^(drop policy|create schema)' | sed 's/private\./public./; s/timestamptz/timestamp/' |
  migration teams
report "The three tables are in place, with row level security."
