package probe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/testkit"
	"github.com/pgassay/pgassay/internal/testkit/pgtest"
	"github.com/pgassay/pgassay/internal/testkit/probetest"
)

const ownedDrafts = `
create table drafts (id serial primary key, author uuid not null references auth.users, body text not null);
alter table drafts enable row level security;
create policy own on drafts for select using (author = auth.uid());
`

func TestInitDeclaresWhatItSawAndNoLeak(t *testing.T) {
	t.Parallel()
	const mine = "# Ours.\r\n[probe.tables.'public.notes']\r\nowner = 'author'\r\n"
	d := pgtest.New(t, leakyNotes)
	dir := testkit.Files(t, map[string]string{"supabase/pgassay.toml": mine})
	initialize := func() string {
		testkit.Must(t, dir, `probe init --project . --db-url "$1"`, d.URL)
		return probetest.Read(t, filepath.Join(dir, "supabase", "pgassay.toml"))
	}
	first := initialize()
	if !strings.HasPrefix(first, mine) || strings.Count(first, "\n") != strings.Count(first, "\r\n") {
		t.Errorf("what was there, or its line ends, are lost: %q", first)
	}
	testkit.Contains(t, "the file", first, `select = ["owner"]`)
	probetest.Run(t, d, dir).Expect(t, "leak public.notes undeclared")

	// The second run must not take the refused delete for the new truth.
	d.Exec(t, "drop policy peek on notes; revoke delete on notes from authenticated", ownedDrafts)
	added, kept := strings.CutPrefix(initialize(), first)
	if !kept || strings.Count(added, "[access.") != 1 || !strings.Contains(added, `[access."public.drafts"]`) {
		t.Errorf("the second run did more than add the new table: %q", added)
	}
	testkit.Equal(t, "the file after a third run", initialize(), first+added)
	probetest.Run(t, d, dir).Expect(t, "broken public.notes declared_refused")

	d.Exec(t, "grant delete on notes to authenticated")
	testkit.Must(t, dir, `probe --check --project . --db-url "$1"`, d.URL)
	d.Exec(t, "create policy edits on drafts for update using (author = auth.uid())")
	probetest.Run(t, d, dir).Expect(t, "leak public.drafts undeclared")
}

func TestConfigNamesAnotherFile(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, ownedDrafts)
	dir := testkit.Files(t, map[string]string{
		"supabase/pgassay.toml": "this is not read",
		"hidden.toml":           "\ufeff[access.'public.drafts']\r\nselect = []\r\n",
		"misspelt.toml":         "\n[access.'public.draft']\nselect = []\n",
	})
	for flags, want := range map[string]testkit.Result{
		"--config hidden.toml":   {Exit: 1, Stderr: "1 leak"},
		"--config misspelt.toml": {Exit: 2, Stderr: "misspelt.toml:2: "},
		"--config absent.toml":   {Exit: 2, Stderr: "absent.toml"},
		"":                       {Exit: 2, Stderr: "pgassay.toml:1"},
	} {
		got := testkit.Shell(t, dir, `probe --check --project . --db-url "$1" `+flags, d.URL)
		testkit.Equal(t, "the exit status with "+flags, got.Exit, want.Exit)
		testkit.Contains(t, flags, got.Stderr, want.Stderr)
	}
}

func TestAnUnreadableConfigTOMLIsNoAllClear(t *testing.T) {
	t.Parallel()
	dir := testkit.Files(t, map[string]string{"supabase/config.toml": "[api\nschemas = ['public']"})
	got := testkit.Shell(t, dir, `probe --check --project . --db-url "$1"`, pgtest.New(t, ownedDrafts).URL)
	testkit.Equal(t, "the exit status", got.Exit, 2)
	testkit.Contains(t, "the message", got.Stderr, "config.toml")
}

func TestFixWritesAMigrationAndNothingElse(t *testing.T) {
	t.Parallel()
	d, dir := pgtest.New(t, leakyNotes), t.TempDir()
	const fix = `probe --db-url "$1" --fix "$2"`
	before := pgtest.Dump(t, d.URL)
	stream := testkit.Must(t, dir, fix, d.URL, "fix.sql")
	testkit.Equal(t, "the database", pgtest.Dump(t, d.URL), before)
	migration := probetest.Read(t, filepath.Join(dir, "fix.sql"))
	testkit.Contains(t, "the finding's fix", testkit.Records[record.Finding](t, stream)[0].Fix, "peek")

	testkit.NoError(t, os.Symlink("elsewhere.sql", filepath.Join(dir, "link.sql")))
	for _, name := range []string{"fix.sql", "link.sql"} {
		got := testkit.Shell(t, dir, fix, d.URL, name)
		testkit.Equal(t, "the exit status for "+name, got.Exit, 2)
		testkit.Contains(t, name, got.Stderr, "overwrites nothing")
	}
	testkit.Equal(t, "the migration", probetest.Read(t, filepath.Join(dir, "fix.sql")), migration)

	d.Exec(t, migration)
	testkit.Equal(t, "the files after a green run", testkit.Must(t, dir, fix+" --check >/dev/null; ls", d.URL, "none.sql"),
		"fix.sql\nlink.sql\n")
	probetest.Run(t, d, "").Expect(t)
}

func TestWhatTheBudgetLeavesIsUntested(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, leakyNotes, "create function bodies() returns setof text language sql security definer as 'select body from notes'")
	got := testkit.Shell(t, "", `probe --check --db-url "$1" --budget 1ns`, d.URL)
	testkit.Equal(t, "the exit status", got.Exit, 2)
	r := reportOf(t, got.Stdout)
	r.Expect(t, "unprobed public.notes", "untested public.notes", "untested public.bodies", "untested auth.users")
	testkit.Contains(t, "the reason", r.Gaps[0].Reason, "budget")
	testkit.Equal(t, "the exit status with time to spare", testkit.Shell(t, "", `probe --check --db-url "$1" --budget 1h`, d.URL).Exit, 1)
}

func TestWorkersGiveTheSameRecordsInTheSameOrder(t *testing.T) {
	t.Parallel()
	// Each unit takes long enough for the copy to be ready while some are left.
	for _, c := range []struct{ name, sql, severity, workers string }{
		{"companies", probetest.Runs(probetest.Read(t, "findings/testdata/schemas/companies.sql"))[1], "leak", "2"},
		{"what the first unit learns for all", probetest.Read(t, "testdata/auditors.sql"), "open", "3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := probetest.Folder(t, c.sql)
			t.Cleanup(func() { testkit.Shell(t, dir, "seed stop .") })
			testkit.Must(t, dir, "seed up . > opened")
			const line = `probe --workers "$1" < opened | jq -c 'select(.step == "probe@live" and .kind != "stage")'`
			alone := testkit.Must(t, dir, line, "1")
			testkit.Contains(t, "the records", alone, `"severity":"`+c.severity+`"`)
			if shared := testkit.Must(t, dir, line, c.workers); shared != alone {
				dir := testkit.Files(t, map[string]string{"1": alone, "2": shared})
				t.Errorf("they differ:\n%.3000s", testkit.Shell(t, dir, "diff 1 2").Stdout)
			}
		})
	}
}

// A grant says what its author meant in any file that the database is built from.
func TestGrantsCountOutsideMigrations(t *testing.T) {
	t.Parallel()
	const sql = `create table prizes (amount numeric not null);
alter table prizes enable row level security;
create function add_prize(worth numeric) returns void language sql security definer as 'insert into public.prizes values (worth)';
grant execute on function add_prize to service_role;
`
	for file, flags := range map[string]string{"schema.sql": "--sql schema.sql", "supabase/schemas/all.sql": ""} {
		dir := testkit.Files(t, map[string]string{file: sql})
		out := testkit.Must(t, dir, `seed up `+flags+` . | probe | seed stop |
			jq -r 'select(.kind == "finding" and .severity == "leak" and .actor == "anon") | "\(.rule) \(.file):\(.line)"'`)
		testkit.Equal(t, "the leak", strings.TrimSpace(out), "void_revoke "+file+":3")
	}
}
