package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "replay",
	Doc: "A function adds a row or marks one as claimed, and raises an amount, neither of which its caller can undo. A second call " +
		"finds that done already, and raises the amount again. It is a leak. It is a question when the function " +
		"pays each time and records nothing.",
	Fix: "Test the row's state in the statement that changes it, and stop when that finds no row.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Again == nil {
			return nothing()
		}
		var amount string
		pays := func(t search.Touch) bool {
			i := slices.IndexFunc(t.Columns, func(name string) bool { return t.Moved(name) > 0 && spendable(t.Subject.Table, name) })
			if i < 0 || t.Op != record.Update || t.Side != search.Own || !t.Subject.Table.Personal {
				return false
			}
			amount = t.Columns[i]
			return !spends(e, &t, amount) && !in.Sets(t.Subject, amount)
		}
		marks := func(t search.Touch) bool {
			changed, _ := t.Changed()
			state := func(name string) bool {
				return !isAmount(t.Subject.Table, t.Subject.Table.Column(name)) && !in.Sets(t.Subject, name)
			}
			noted := t.Op == record.Insert && !in.Can(t.Subject, record.Delete, in.Search.World.Owner)
			return !t.Subject.Table.Personal && (noted || t.Op == record.Update && slices.ContainsFunc(changed, state))
		}
		t, verdict := e.Again.Touch(pays), none
		switch {
		case t == nil || e.Again.Touch(marks) != nil:
		case e.Touch(marks) != nil:
			verdict = leak
		case len(e.Changes) == 1 && !slices.Contains(t.Follows, amount) && (t.Moved(amount) > 1 || len(e.Way.Clues.Reads) > 1):
			verdict = open
		}
		if verdict == none {
			return nothing()
		}
		f, found := verdict.on(e.Again, t, "a user made the same call of %s twice, and %s in their row of %s rose both times",
			e.Object(), amount, place(t.Subject))
		f.Columns = []string{amount}
		return f, found
	},
})
