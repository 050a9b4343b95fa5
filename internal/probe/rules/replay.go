package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "replay",
	Doc: "A function marks a row as refunded or claimed, and raises an amount, neither of which its caller can set. A second call " +
		"finds the row marked already, and raises the amount again. It is a leak.",
	Fix: "Test the row's state in the statement that changes it, and stop when that finds no row.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Again == nil {
			return nothing()
		}
		var amount string
		pays := func(t search.Touch) bool {
			i := slices.IndexFunc(t.Columns, func(name string) bool { return t.Moved(name) > 0 && !hints.Counter.In(name) })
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
			return t.Op == record.Update && !t.Subject.Table.Personal && slices.ContainsFunc(changed, state)
		}
		t := e.Again.Touch(pays)
		if t == nil || e.Touch(marks) == nil || e.Again.Touch(marks) != nil {
			return nothing()
		}
		f, found := leak.on(e.Again, t, "a user called %s twice for one row of %s, and %s in their row of %s rose both times",
			e.Object(), place(e.Touch(marks).Subject), amount, place(t.Subject))
		f.Columns = []string{amount}
		return f, found
	},
})
