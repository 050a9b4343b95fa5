package rules

import (
	"regexp"
	"strconv"

	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var comparison = regexp.MustCompile(`\(([\w"]+) (?:=|IS DISTINCT FROM) ([\w"]+)\)`)

var _ = rule(Rule{
	ID: "self_compare",
	Doc: "An update policy compares a column with itself. A policy cannot see the old row, so that test keeps nothing from changing. " +
		"It is a question.",
	Fix:   "Keep a column fixed with a column grant or a trigger.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !atStart(e) || e.Op != record.Update || e.Actor.Actor != record.Owner || in.outsidersToo(e) {
			return nothing()
		}
		for _, policy := range e.Subject.Policies(e.Op, e.Actor.DatabaseRole()) {
			for _, sides := range comparison.FindAllStringSubmatch(policy.WithCheck, -1) {
				if _, err := strconv.Atoi(sides[1]); sides[1] == sides[2] && err != nil {
					return open.says("%s %s, and policy %q compares %s with itself", who(e), deed(e, direct(e)), policy.Name, sides[1])
				}
			}
		}
		return nothing()
	},
})
