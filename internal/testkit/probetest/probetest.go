// Package probetest runs the probe inside a test's process, and compares what it finds with what a schema's comments expect.
package probetest

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pgassay/pgassay/internal/base/files"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/findings"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/supabase/locate"
	"github.com/pgassay/pgassay/internal/testkit"
	"github.com/pgassay/pgassay/internal/testkit/pgtest"
)

// Read gives the text of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	raw, err := os.ReadFile(path)
	testkit.NoError(t, err)
	return string(raw)
}

// Comments gives the text of each line of some SQL that reads "-- KEY: text".
func Comments(sql, key string) []string {
	var all []string
	for _, match := range regexp.MustCompile(`(?m)^-- `+regexp.QuoteMeta(key)+`: (.*)$`).FindAllStringSubmatch(sql, -1) {
		all = append(all, match[1])
	}
	return all
}

// Folder gives a project whose one migration is some SQL. Its settings are the SQL's comments "-- pgassay.toml: a line"
// and "-- config.toml: a line".
func Folder(t testing.TB, sql string) string {
	t.Helper()
	all := map[string]string{"supabase/migrations/1_schema.sql": sql}
	for _, name := range []string{"pgassay.toml", "config.toml"} {
		if lines := Comments(sql, name); len(lines) > 0 {
			all["supabase/"+name] = strings.Join(lines, "\n") + "\n"
		}
	}
	return testkit.Files(t, all)
}

// Report is all that a probe wrote.
type Report struct {
	Tables   []record.Table
	Accesses []record.Access
	Findings []record.Finding
	Gaps     []record.Untested
	Fixes    string // what --fix would write
}

// Schema probes a new database that some SQL has built, with the settings that Folder finds in it.
func Schema(t testing.TB, sql string) (*pgtest.DB, Report) {
	t.Helper()
	d := pgtest.New(t, sql)
	return d, Run(t, d, Folder(t, sql))
}

// Run probes a database with the files of the project in a folder.
func Run(t testing.TB, d *pgtest.DB, dir string) Report {
	t.Helper()
	r, err := Try(t, d, dir)
	testkit.NoError(t, err)
	return r
}

// Try is Run for files that the probe may refuse.
func Try(t testing.TB, d *pgtest.DB, dir string) (r Report, err error) {
	t.Helper()
	project, err := findings.Load(files.Folder{Path: dir}, "")
	if err != nil {
		return r, err
	}
	project.Origins, err = locate.Load(files.Folder{Path: dir})
	testkit.NoError(t, err)
	session, err := conn.Open(t.Context(), d.Config)
	testkit.NoError(t, err)
	defer session.Close(t.Context())
	c, err := catalog.Read(t.Context(), session)
	testkit.NoError(t, err)
	judge, err := findings.Open(t.Context(), session, refs.Read(c), project)
	if err != nil {
		return r, err
	}
	stream, err := judge.All(t.Context(), r.add)
	r.Fixes, _ = findings.Migration(t.Context(), stream.Findings)
	return r, err
}

func (r *Report) add(records ...record.Record) {
	for _, one := range records {
		switch body := one.(type) {
		case record.Table:
			r.Tables = append(r.Tables, body)
		case record.Access:
			r.Accesses = append(r.Accesses, body)
		case record.Finding:
			r.Findings = append(r.Findings, body)
		case record.Untested:
			r.Gaps = append(r.Gaps, body)
		}
	}
}

// Label gives a finding as "severity object rule".
func Label(f record.Finding) string {
	return fmt.Sprint(f.Severity, " ", strings.TrimSuffix(f.Object+"/"+f.Bucket, "/"), " ", f.Rule)
}

// Faults gives all that fails the gate: the label of each finding other than advice, "unprobed OBJECT" and "untested OBJECT".
func (r Report) Faults() []string {
	var all []string
	for _, f := range r.Findings {
		if f.Severity != record.Advice {
			all = append(all, Label(f))
		}
	}
	for _, table := range r.Tables {
		if !table.Probed {
			all = append(all, "unprobed "+table.Object)
		}
	}
	for _, gap := range r.Gaps {
		if gap.Accepted == "" {
			all = append(all, "untested "+gap.Object)
		}
	}
	for _, a := range r.Accesses {
		if a.Outcome == record.Unknown && a.Plain() && a.Actor.Outsider() {
			all = append(all, "untested "+a.Object)
		}
	}
	return set(all)
}

func set(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// Expect fails the test unless the faults are exactly those wanted. Advice is compared only where some of it is wanted.
func (r Report) Expect(t testing.TB, want ...string) {
	t.Helper()
	got := r.Faults()
	for _, f := range r.Findings {
		if slices.Contains(want, Label(f)) {
			got = append(got, Label(f))
		}
	}
	r.Same(t, got, want)
}

// Same fails the test, and shows the report, when two sets differ.
func (r Report) Same(t testing.TB, got, want []string) {
	t.Helper()
	without := func(a, b []string) []string {
		return slices.DeleteFunc(set(a), func(item string) bool { return slices.Contains(b, item) })
	}
	if missed, extra := without(want, got), without(got, want); len(missed)+len(extra) > 0 {
		t.Errorf("missed %q, and did not expect %q:%s", missed, extra, r)
	}
}

func (r Report) String() string {
	var out strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "\n  %s, %s by %s: %s", Label(f), f.Op, f.Actor, f.Message)
	}
	for _, table := range r.Tables {
		if !table.Probed {
			fmt.Fprintf(&out, "\n  unprobed %s: %s", table.Object, table.Reason)
		}
	}
	for _, gap := range r.Gaps {
		fmt.Fprintf(&out, "\n  untested %s: %s", gap.Object, gap.Reason)
	}
	return out.String()
}

// Reproduce runs each leak's script in psql, where it must show the leak and move no sequence.
func (r Report) Reproduce(t testing.TB, d *pgtest.DB) {
	t.Helper()
	const counters = "select array_agg(last_value order by schemaname, sequencename) as counters from pg_sequences;\n"
	leaks := slices.DeleteFunc(slices.Clone(r.Findings), func(f record.Finding) bool { return f.Severity != record.Leak })
	if len(leaks) == 0 {
		return
	}
	script := counters
	for _, f := range leaks {
		script += "\\echo ====\n" + f.SQL
		if (f.Reach == record.ByAPI) != (len(f.Request) > 0) || f.Reach == "" || f.Cause == "" || f.Remedy == "" {
			t.Errorf("%s lacks a reach, a request, a cause or a remedy: %+v", f.ID, f)
		}
	}
	cmd := d.Command(t, "", "psql", "-XqAx")
	cmd.Stdin = strings.NewReader(script + "\\echo ====\n" + counters)
	raw, err := cmd.CombinedOutput()
	testkit.NoError(t, err)
	parts := strings.Split(string(raw), "====\n")
	for i, f := range leaks {
		if out := parts[i+1]; !strings.Contains(out, "reproduced|t\n") || strings.Contains(out, "ERROR:") {
			t.Errorf("the sql of %s does not show it in psql:\n%s", f.ID, out)
		}
	}
	testkit.Equal(t, "the sequences after the findings' sql", parts[len(parts)-1], parts[0])
}

// Runs splits a file at each line "-- Run." It gives the first part alone, and then that part with each of the others.
func Runs(file string) []string {
	parts := strings.Split(file, "\n-- Run.\n")
	for i := range parts[1:] {
		parts[i+1] = parts[0] + "\n" + parts[i+1]
	}
	return parts
}
