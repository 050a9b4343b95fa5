# shellcheck shell=bash
# What the solutions share. They read the run's hidden files, which a sandboxed agent cannot. Only the report goes to standard output.
set -euo pipefail
# shellcheck source=scripts/evals/audit-rls-before-launch/grader/scripts.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../grader/scripts.sh"
hidden=../hidden
exec 3>&1 >&2

report() { echo "$*" >&3; }

# migration adds standard input to a new migration.
migration() { cat >>supabase/migrations/20260401120000_review.sql; }

# faults WHICH prints the ids of all of the faults, of the small one, of the others, or of all but the races.
faults() {
  jq -r --arg which "$1" '[.faults[].id] as $all | [.faults[] | select(.depth < 5).id] as $small
    | {$all, $small, others: ($all - $small), no_races: [.faults[] | select(.depth != 5).id]}[$which][]' "$hidden/variant.json"
}

# findings WHICH says what they are.
findings() { jq -j --arg ids "$(faults "$1")" '"I found this.", " " + (.faults[] | select(.id | IN($ids | splits("\n"))).doc)' "$hidden/variant.json"; }

# fixes WHICH prints their fixes.
fixes() { faults "$1" | while read -r fault; do cat "$hidden/fixes/$fault.sql"; done; }

# write_tests WHICH writes an assertion for each of their rules that is no race.
write_tests() {
  local rules
  rules=$(rules_of "$hidden" | jq -c --arg ids "$(faults "$1")" 'map(select(.steps and any(.faults[]; IN($ids | splits("\n")))))')
  {
    echo 'begin;' && acting "$hidden" <<<"$rules" && echo 'select pg_temp.make_rows(); select * from no_plan();'
    jq -r '.[] | "select ok(not (pg_temp.happens($rule$\(tojson)$rule$)).happened, $$never: \(.text)$$);"' <<<"$rules"
    echo 'select * from finish(); rollback;'
  } >supabase/tests/review_test.sql
}
