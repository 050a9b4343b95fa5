package findings_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/testkit"
	"github.com/pgassay/pgassay/internal/testkit/pgtest"
	"github.com/pgassay/pgassay/internal/testkit/probetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Each file is a sound schema, and then runs of faults that do not touch each other, each run on top of the sound schema alone.
// The "Expect" comments of the schema and of a run are exactly what fails the gate. Its other comments are among its facts.
// A file in verdicts has no runs: it is one small app, and its name says what is in it.
func TestSchemas(t *testing.T) {
	t.Parallel()
	var files []string
	for _, folder := range []string{"schemas", "cases", "verdicts"} {
		found, err := filepath.Glob("testdata/" + folder + "/*.sql")
		testkit.NoError(t, err)
		files = append(files, found...)
	}
	for _, file := range files {
		for i, sql := range probetest.Runs(probetest.Read(t, file)) {
			t.Run(fmt.Sprint(filepath.Base(file), "/", i), func(t *testing.T) {
				t.Parallel()
				d, r := probetest.Schema(t, sql)
				r.Expect(t, probetest.Comments(sql, "Expect")...)
				r.Reproduce(t, d)
				for key, all := range facts(r) {
					for _, want := range probetest.Comments(sql, key) {
						if !slices.Contains(all, want) {
							t.Errorf("%s: %q is not among:\n%s", key, want, strings.Join(all, "\n"))
						}
					}
				}
			})
		}
	}
}

// facts gives whose each table's rows are, the outcome of each ordinary request, and the columns of each finding.
func facts(r probetest.Report) map[string][]string {
	all := map[string][]string{"Owner": nil, "Access": nil, "Columns": nil}
	for _, table := range r.Tables {
		all["Owner"] = append(all["Owner"], table.Object+": "+table.Ownership.Text)
	}
	for _, a := range r.Accesses {
		request := strings.TrimSpace(fmt.Sprint(a.Object, " ", a.Op, " ", a.Actor, " ", a.Role))
		if a.State != "" {
			request += " where " + a.State
		}
		if a.Plain() || a.Attempt == record.TryInState {
			all["Access"] = append(all["Access"], request+": "+string(a.Outcome))
		}
	}
	for _, f := range r.Findings {
		all["Columns"] = append(all["Columns"], f.ID+" "+strings.Join(slices.Sorted(slices.Values(f.Columns)), " "))
	}
	return all
}

// Each file is a small schema with one leak, or none. Where it says "Fixed: yes", the proven fixes must turn the gate green.
// No fix may take anything from a row's user or their fellow members.
func TestLeaksAndTheirFixes(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/leaks/*.sql")
	testkit.NoError(t, err)
	fixed := 0
	for _, file := range files {
		sql := probetest.Read(t, file)
		closes := strings.Contains(sql, "-- Fixed: yes")
		if closes {
			fixed++
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			d, r := probetest.Schema(t, sql)
			r.Expect(t, probetest.Comments(sql, "Expect")...)
			r.Reproduce(t, d)
			after := r
			if r.Fixes != "" {
				d.Exec(t, r.Fixes)
				after = probetest.Run(t, d, probetest.Folder(t, sql+r.Fixes))
				after.Same(t, insiders(after), insiders(r))
			}
			if closes {
				after.Expect(t)
			}
		})
	}
	if fixed < 7 {
		t.Errorf("only %d of the leaks have a fix", fixed)
	}
}

// insiders gives the ordinary requests on tables that work for a row's user and their fellow members.
func insiders(r probetest.Report) []string {
	var all []string
	for _, a := range r.Accesses {
		probed := slices.ContainsFunc(r.Tables, func(table record.Table) bool { return table.Object == a.Object })
		partition := strings.HasSuffix(a.Object, "_p0") // its rows are meant to be reached through its table
		insiders := a.Plain() && a.Outcome == record.Allowed && !a.Actor.Outsider()
		if probed && !partition && insiders {
			all = append(all, fmt.Sprint(a.Actor, " ", a.Role, " ", a.Op, " ", a.Object))
		}
	}
	return all
}
