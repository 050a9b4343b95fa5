package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "trigger_writes",
	Doc: "A stranger writes a row of their own, and a trigger deletes or changes another user's, although nothing in the row points " +
		"at it. It is a question, since a game may pair its players so. A number or a time that changes, as in a ranking, does not count.",
	Fix: "Limit the trigger's statement to the rows of the same user or tenant.",
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if !writesOwn(e) || e.Subject == nil || e.Actor.Actor != record.Stranger {
			return nothing()
		}
		t := e.Touch(func(t search.Touch) bool {
			changed, _ := t.Changed()
			worded := func(name string) bool { return strings.Contains("BES", t.Subject.Table.Column(name).Type.Category) }
			harmed := t.Op == record.Delete || t.Op == record.Update && slices.ContainsFunc(changed, worded)
			return t.Indirect && t.Side == search.Theirs && harmed
		})
		if t == nil {
			return nothing()
		}
		return open.on(e, t, "a stranger %s, and a trigger %s", step(e), deed(e, t))
	},
})
