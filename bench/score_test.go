package bench

import (
	"path/filepath"
	"testing"

	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/testkit"
)

// BenchmarkScore scores a finished run of the notes eval from its folder alone, so restoring its database,
// building the second one and stopping both are all in the time.
func BenchmarkScore(b *testing.B) {
	b.Setenv("PGASSAY_JUDGE", "off")
	eval := filepath.Join(testkit.Root(), "scripts/evals/investigate-database-002-rls-policy-tests")
	dir := b.TempDir()
	testkit.Must(b, dir, `"$1/../../run.sh" "$1" --script "$1/solutions/new-migration.sh" --out run`, eval)
	if results := testkit.Records[record.Result](b, testkit.Must(b, dir, `"$1/score.sh" run`, eval)); results[0].Status != record.Pass {
		b.Fatalf("the run did not pass: %+v", results)
	}

	// The baseline has a run of its own, since a database that is up would save the scoring its start.
	testkit.Must(b, dir, `"$1/../../run.sh" "$1" --script "$1/solutions/new-migration.sh" --out other`, eval)
	url := testkit.Records[record.Stack](b, testkit.Must(b, dir, "seed find other"))[0].DBURL
	defer testkit.Must(b, dir, "seed stop other")
	const withPassword = "PGPASSWORD=postgres "
	testkit.Must(b, dir, withPassword+`psql "$1" -c 'create extension pgtap schema extensions'`, url)

	score, baseline := inTurn(9, func() cost { return measure(b, dir, `"$1/score.sh" run`, eval) }, func() cost {
		prove := measure(b, dir, withPassword+`pg_prove -d "$1" other/workspace/supabase/tests/*.sql`, url)
		return cost{Wall: coldStart(b).Wall + prove.Wall}
	})
	seconds(b, "cold-start-and-prove", baseline)
	seconds(b, "score", score)
	atMost(b, "score/baseline", ratio(score, baseline), 2)
}
