package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "trigger_reach",
	Doc: "A stranger writes a row of their own, and a security definer trigger changes, deletes or shows them another user's, " +
		"since it finds rows by a name or a number that is not unique to one user. It is a question, as a game may pair its players so. " +
		"A rank that moves does not count.",
	Fix: "Limit each of the trigger's statements to the rows of the same user or tenant.",
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if e.Attempt != record.TrySetOff {
			return nothing()
		}
		t := e.Touch(func(t search.Touch) bool {
			if t.Op != record.Update {
				return !card(&t) || t.Op == record.Delete
			}
			others, counters := t.Changed()
			return slices.ContainsFunc(slices.Concat(others, counters), func(name string) bool {
				amount := isAmount(t.Subject.Table, t.Subject.Table.Column(name))
				return !amount || slices.Contains(t.Follows, name) && !hints.Counter.In(name)
			})
		})
		if t == nil {
			return nothing()
		}
		return open.on(e, t, "a stranger wrote to %s, and through its trigger %s", place(e.Subject), deed(e, t))
	},
})
