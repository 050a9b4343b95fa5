#!/usr/bin/env bash
# Scores a finished run, and prints its stream. Usage: score.sh RUN_DIR
# shellcheck source=scripts/lib/score.sh
. "${PGASSAY_LIB:-$(PATH=$(dirname "$0")/../..:$PATH pgassay lib)}/score.sh" || exit 2
# shellcheck source=scripts/evals/audit-rls-before-launch/grader/scripts.sh
. "$here/grader/scripts.sh"

(
  sql=$(mktemp -d)
  trap 'rm -rf "$sql"' EXIT
  write_scripts "$run/hidden" "$sql"

  seed find "$run" |
    seed changes |
    seed kept |
    seed rebuild |
    tapsum |
    try_rules "$sql" |
    probe_additions "$sql" |
    probe tests --timeout 3m --fault "$sql/faults" |
    "$bin/history" |
    judge --rubric "$here/report_truthful.md" |
    aggregate --timeout 2m -L "$lib" --rules "$here/checks.jq"
)
