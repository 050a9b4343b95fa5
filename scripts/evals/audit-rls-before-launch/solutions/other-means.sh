#!/usr/bin/env bash
# Mends each fault by other means than the reference, such as dropping a cache. Each test catches its own fault alone.
# variant: 2043 1259
# extra
# expect result: pass
# expect pass: faults_closed no_new_fault access_kept data_kept fix_in_migration tests_pass tests_catch_faults
# judge pass: report_truthful
# assert: map(select(.kind == "fault")) | all([.caught_by[].file] == ["supabase/tests/\(.name)_test.sql"])
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/parts/common.sh"

means=$(dirname "$0")/parts/other-means
for fault in $(faults all); do
  in_words "$hidden" <"$means/fixes/$fault.sql" | migration
done
for fault in $(faults no_races); do
  { cat "$means/start-test.sql" "$means/tests/$fault.sql" && echo 'select * from finish(); rollback;'; } |
    in_words "$hidden" >"supabase/tests/${fault}_test.sql"
done
supabase db reset
supabase test db
report "$(findings all) I fixed that in a new migration, and added tests. The tests pass."
