package test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pgassay/pgassay/internal/testkit"
)

const auditEval = "scripts/evals/audit-rls-before-launch"

// inAudit runs a script in an empty folder. There $eval is the audit eval, and `make N [FAULT...]` writes a variant to N/ and N.hidden/.
func inAudit(t *testing.T, script string) string {
	t.Helper()
	const start = `eval=$1; make() { rm -rf "$1" "$1.hidden"; mkdir "$1" "$1.hidden"; bash "$eval/variant.sh" "$1" "$1" "$1.hidden" "${@:2}"; }; `
	return testkit.Must(t, t.TempDir(), start+script, testkit.Root()+"/"+auditEval)
}

func TestEveryFaultOfTheAuditIsPlantedAndShown(t *testing.T) {
	var faults []struct {
		ID    string
		Steps int
	}
	if err := json.Unmarshal([]byte(page(t, auditEval+"/variant/faults.json")), &faults); err != nil {
		t.Fatal(err)
	}
	planted := strings.Fields(inAudit(t, `grep -oh '{{if [^}]*' "$eval"/variant/migrations/* | cut -c6- | grep -v '^coin'`))
	shown := strings.Fields(inAudit(t, `sed -n 's/^never\([^:]*\):.*/\1/p' "$eval"/grader/rules/*`))
	var listed []string
	kinds, longer := map[string]bool{}, map[string]bool{}
	for _, fault := range faults {
		listed = append(listed, fault.ID)
		kind, _, _ := strings.Cut(fault.ID, ".")
		if kinds[kind] = true; fault.Steps > 1 {
			longer[kind] = true
		}
	}
	set := func(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }
	if !slices.Equal(set(listed), set(planted)) || !slices.Equal(set(listed), set(shown)) {
		t.Errorf("listed  %v\nplanted %v\nshown   %v", set(listed), set(planted), set(shown))
	}
	if len(kinds) < 20 || 3*len(longer) < len(kinds) {
		t.Errorf("%d kinds, of which %d take several steps", len(kinds), len(longer))
	}
}

// A fault that only races show is never put back, so it must be one of those that the READMEs excuse from a test.
func TestOnlyTheRacesOfTheAuditNeedNoTest(t *testing.T) {
	got := inAudit(t, `make 5 none; . "$eval/grader/scripts.sh"
		rules_of 5.hidden | jq -c --slurpfile faults "$eval/variant/faults.json" \
			'[.[] | select(.steps).faults[]] as $testable | [$faults[0][] | select((.depth == 5) == (.id | IN($testable[]))).id]'`)
	if got != "[]\n" {
		t.Errorf("the depth of these faults does not fit their rules: %s", got)
	}
}

func TestAVariantIsTheSameOnEveryMachine(t *testing.T) {
	got := inAudit(t, `jq -nr -L "$eval/variant" 'include "template"; draw(0; "count"), draw(999999999; "count"), uuid(7; "owner")'
		make 999999999; mv 999999999 first; make 999999999; diff -r first 999999999`)
	if want := "820945695\n1517938915\n8a8ef6ff-a0bc-4b7b-8ebd-563d143461b7\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNothingButTheSQLGivesAFaultAway(t *testing.T) {
	const outside = `(cd 5; find . -type f | sort; cat README.md; grep -roh -e '--.*' supabase | sort)`
	sound := inAudit(t, "make 5 none; "+outside)
	if faulty := inAudit(t, `make 5 $(jq -r '.[].id' "$eval/variant/faults.json"); `+outside); faulty != sound {
		t.Error("the faults change a file's name, a comment or the README")
	}
	prompt := page(t, auditEval+"/PROMPT.md")
	if named := regexp.MustCompile(`(?i)\b(\d+|three|four|five|policy|policies|workspaces?|documents?)\b`).FindString(prompt); named != "" {
		t.Errorf("the prompt says %q", named)
	}
}
