package rules

import (
	"maps"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "negative_amount",
	Doc: "A function checks that the caller has enough and not that the amount is positive, so a negative one adds to what they " +
		"have or takes from what they used. Or a trigger takes a row's amount from another user, as a transfer does when it " +
		"is negative. It is a leak. A negative entry that a function makes in a meter which a check adds up is a question, and so " +
		"is an amount that a trigger takes from another's row, unless that is its stock.",
	Fix: "Refuse an amount that is NULL, zero or negative.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if verdict, t := in.worst(e, debit); verdict != none {
			return verdict.on(e, t, "a stranger %s, and a trigger took that amount from another user's row of %s", step(e), place(t.Subject))
		}
		if t, name := in.metered(e); t != nil && !e.Bounded {
			return open.on(e, t, "a user called %s with a negative %s, which lowers what a check adds up in %s",
				e.Object(), name, place(t.Subject))
		}
		if !e.Bounded {
			return nothing()
		}
		sums := len(e.Way.Clues.Summed) > 0
		for i := range e.Touches {
			t := &e.Touches[i]
			for _, name := range t.Columns {
				follows := slices.Contains(t.Follows, name)
				summed := t.Op == record.Insert && follows && t.Moved(name) != 0 && sums
				setTo := t.New[name] == search.Negative && t.Old[name] != "0"
				moved := t.Op == record.Update && (follows && t.Moved(name) != 0 || t.Moved(name) > 1) && !setTo
				if (moved || summed) && !in.Sets(t.Subject, name) {
					f, found := leak.on(e, t, "a user wound back %s in their own row of %s by calling %s with a negative amount",
						name, place(t.Subject), e.Object())
					f.Columns = []string{name}
					return f, found
				}
			}
		}
		return nothing()
	},
})

// debit judges a trigger that lowers a number of another's by an amount in a row that points at them. An order is meant to lower
// the stock of what it points at, and a vote against to lower its score.
func debit(e *search.Effect, t *search.Touch) Verdict {
	if e.Link == nil || !t.Indirect || t.Side != search.Theirs || t.Op != record.Update {
		return none
	}
	verdict, negative := none, slices.Contains(slices.Collect(maps.Values(e.Chosen)), fixture.Literal(search.Negative))
	own := direct(e)
	downvote := own != nil && slices.ContainsFunc(own.Columns, func(name string) bool { return own.New[name] == "-1" })
	for _, name := range t.Follows {
		switch {
		case t.Moved(name) >= 0:
		case negative || e.Link.IsUser() || spendable(t.Subject.Table, name):
			return leak
		case !hints.Stock.In(name) && !downvote:
			verdict = open
		}
	}
	return verdict
}

// metered gives the touch and the column of a call that put a negative amount in a table which users cannot write, and which a
// check adds up.
func (in Intent) metered(e *search.Effect) (*search.Touch, string) {
	for i, t := range e.Touches {
		for _, name := range t.Follows {
			entered := e.Way != nil && writesOwn(e) && t.Op == record.Insert && t.Moved(name) < 0
			if entered && in.checksSum(refs.Col(t.Subject.Table.Relation, name)) && !in.Can(t.Subject, t.Op, in.Search.World.Owner) {
				return &e.Touches[i], name
			}
		}
	}
	return nil, ""
}

// checksSum reports whether a policy adds a column up, or a function that answers yes or no does.
func (in Intent) checksSum(column refs.Term) bool {
	answers := func(f *catalog.Function) bool {
		return f.Returns == "boolean" && slices.Contains(in.book.Function(f).Summed, column)
	}
	guards := func(reader *catalog.Relation) bool { return slices.Contains(in.book.Relation(reader).Summed, column) }
	return slices.ContainsFunc(in.book.Catalog.Functions, answers) || slices.ContainsFunc(in.book.Readers(column.Relation), guards)
}
