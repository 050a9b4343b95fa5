package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/testkit"
	"github.com/pgassay/pgassay/internal/testkit/pgtest"
)

// guardedTable has an owner column and a policy for each operation. TABLE stands for its name.
const guardedTable = `create table TABLE (id bigint generated always as identity primary key, owner_id uuid not null references auth.users, body text);
alter table TABLE enable row level security;
create policy reads on TABLE for select to authenticated using ((select auth.uid()) = owner_id);
create policy adds on TABLE for insert to authenticated with check ((select auth.uid()) = owner_id);
create policy edits on TABLE for update to authenticated using ((select auth.uid()) = owner_id);
create policy removes on TABLE for delete to authenticated using ((select auth.uid()) = owner_id);
`

// guardedTableTest kills six of the table's twelve mutants. Of the other six it meets two.
const guardedTableTest = `begin;
select plan(6);
insert into auth.users (id) values (ALICE), (BOB);
insert into TABLE (owner_id, body) values (ALICE, 'hers'), (BOB, 'his');
set local role authenticated;
set local request.jwt.claim.sub = ALICE;
select results_eq('select body from TABLE', array['hers'], 'she reads only her row');
select lives_ok($$insert into TABLE (owner_id) values (ALICE)$$, 'she adds a row');
select throws_ok($$insert into TABLE (owner_id) values (BOB)$$, '42501', null, 'she cannot add one for him');
select isnt_empty($$update TABLE set body = 'new' where body = 'hers' returning id$$, 'she edits her row');
select is_empty($$delete from TABLE where body = 'his' returning id$$, 'she cannot delete his');
set local role anon;
select is_empty('select id from TABLE', 'a visitor reads nothing');
select * from finish();
rollback;
`

// BenchmarkMutate compares mutate with one pg_prove run of the suite for each mutant. That baseline is not charged
// for changing the policies. On 200 tables it would take hours, so it is extrapolated from two runs.
// The database is named by its URL, so mutate works on one connection.
func BenchmarkMutate(b *testing.B) {
	b.Run("20-tables", func(b *testing.B) { benchMutate(b, 20, 15, 16, "pg_prove") })
	b.Run("200-tables", func(b *testing.B) { benchMutate(b, 200, 1, 2, "pg_prove-extrapolated") })
}

// guardedSuite gives the schema and the files of a project. Each file has users of its own, and ends as it is told to.
func guardedSuite(tables int, ending string) (schema string, files map[string]string) {
	schema, files = "create extension pgtap schema extensions;", map[string]string{}
	for i := range tables {
		name := fmt.Sprintf("t%03d", i)
		fill := strings.NewReplacer("TABLE", name, "rollback;", ending,
			"ALICE", fmt.Sprintf("'aaaaaaaa-0000-4000-8000-%012d'", i), "BOB", fmt.Sprintf("'bbbbbbbb-0000-4000-8000-%012d'", i))
		schema += fill.Replace(guardedTable)
		files["supabase/tests/"+name+".sql"] = fill.Replace(guardedTableTest)
	}
	return schema, files
}

// timeMutate runs a line that ends in mutate, and checks its score.
func timeMutate(b *testing.B, dir string, tables, runs int, line string, args ...string) cost {
	spent := median(runs, func() cost { return measure(b, dir, line+" > mutants.ndjson", args...) })
	score := testkit.Records[record.Score](b, testkit.Must(b, dir, "cat mutants.ndjson"))[0]
	if want := (record.Score{Killed: 6 * tables, Survived: 6 * tables, Score: score.Score, MinScore: score.MinScore}); score != want {
		b.Errorf("the mutants are %+v, want %+v", score, want)
	}
	return spent
}

const mutateByURL = `mutate --project . --db-url "$1"`

// benchMutate runs mutate once in each round, and pg_prove proveRuns times.
func benchMutate(b *testing.B, tables, rounds, proveRuns int, baseline string) {
	schema, files := guardedSuite(tables, "rollback;")
	d, dir := pgtest.NewServer(b, schema), testkit.Files(b, files)
	mutate, prove := inTurn(rounds, func() cost { return timeMutate(b, dir, tables, 1, mutateByURL, d.URL) }, func() cost {
		start := time.Now()
		for range proveRuns {
			if output, exit := d.Run(b, dir, "pg_prove", "--ext", ".sql", "supabase/tests"); exit != 0 {
				b.Fatal(output)
			}
		}
		return cost{Wall: time.Since(start) / time.Duration(proveRuns) * time.Duration(12*tables)}
	})

	seconds(b, "mutate", mutate)
	seconds(b, baseline, prove)
	atLeast(b, "times-as-fast", ratio(prove, mutate), 100)
	atMost(b, "peak-MB", mutate.PeakMB, 200)
}

// BenchmarkMutateCommitting compares a suite of 100 files that commit with one of 10.
func BenchmarkMutateCommitting(b *testing.B) {
	var costs []cost
	for _, tables := range []int{10, 100} {
		schema, files := guardedSuite(tables, "commit;")
		costs = append(costs, timeMutate(b, testkit.Files(b, files), tables, 3, mutateByURL, pgtest.NewServer(b, schema).URL))
		seconds(b, fmt.Sprint(tables, "-files"), costs[len(costs)-1])
	}
	atMost(b, "times-as-long", ratio(costs[1], costs[0]), 13)
}

// BenchmarkMutateWorkers compares every core with one, on a database of pgassay's own.
func BenchmarkMutateWorkers(b *testing.B) {
	const tables = 100
	schema, files := guardedSuite(tables, "rollback;")
	files["supabase/migrations/1_tables.sql"] = schema
	dir := testkit.Files(b, files)
	const results = `jq -c 'select(.kind == "mutant" or .kind == "coverage") | del(.run)' mutants.ndjson`
	one := timeMutate(b, dir, tables, 1, "mutate --project . --on rebuilt --workers 1")
	alone := testkit.Must(b, dir, results)
	all := timeMutate(b, dir, tables, 1, "mutate --project . --on rebuilt")
	testkit.Equal(b, "the results are the same", testkit.Must(b, dir, results) == alone, true)
	seconds(b, "one-worker", one)
	seconds(b, "every-core", all)
	atLeast(b, "times-as-fast", ratio(one, all), 1.2)
}
