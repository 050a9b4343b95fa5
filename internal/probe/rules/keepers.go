package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

// withheld reports whether users may update some columns of their row, and not this one.
func (in Intent) withheld(u *search.Subject, column string) bool {
	return in.Can(u, record.Update, in.Search.World.Owner) && !in.Sets(u, column)
}

// setsOff gives a table that users cannot write, and that policies go by or that holds what they have bought, to which a trigger
// adds a row for an insert's choice alone.
func (in Intent) setsOff(e *search.Effect) *search.Subject {
	for _, t := range e.Touches {
		if !t.Indirect || t.Op != record.Insert {
			continue
		}
		bought := hints.Dealing.In(e.Subject.Table.Name) && t.Side == search.Own && !hints.Log.In(t.Subject.Table.Name)
		guarded := (bought || len(in.book.Readers(t.Subject.Relation)) > 0) && len(t.Subject.Permissive(t.Op, catalog.Authenticated)) == 0
		same := func(usual search.Touch) bool { return usual.Subject == t.Subject }
		if guarded && !slices.ContainsFunc(in.Usual(e.Subject, e.Op, in.Search.World.Owner).Touches, same) {
			return t.Subject
		}
	}
	return nil
}

// kept reports whether a security definer trigger on another table keeps a number up to date.
func (in Intent) kept(t *owners.Table, term refs.Term) bool {
	return t.Column(term.Name).Type.Category == "N" && slices.ContainsFunc(t.Children, func(l *owners.Link) bool {
		triggers := in.book.Triggers(l.From.Relation)
		others := l.From.Owner != l || len(l.From.Where((*owners.Link).IsUser)) > 0
		shown := l.From != t && others && t.Tenancy == nil && in.shareable(t)
		definer := func(f *catalog.Function) bool { return f.Definer }
		return shown && slices.Contains(triggers.Assigned, term) && slices.ContainsFunc(triggers.Calls, definer)
	})
}

func isAmount(t *owners.Table, column *catalog.Column) bool {
	return column.Type.Category == "N" && t.LinkOn(column.Name) == nil
}

// keeper gives a security definer function that is there to set a column, so that its user is not: one that only the server or
// somebody else may call and that gives it this value, or one that keeps a number of theirs.
func (in Intent) keeper(t *owners.Table, column *catalog.Column, value string) *catalog.Function {
	term, me := refs.Col(t.Relation, column.Name), refs.Term{Kind: refs.Me}
	starts, amount := len(in.model.Default(t, column)) > 0, isAmount(t, column)
	settles, balance := search.Settles(column, value), t.Personal && amount
	for _, f := range in.Search.Setters(term) {
		clues := in.book.Function(f)
		given := len(clues.Against(term, refs.Param)) > 0
		tested := slices.Contains(clues.Compared(term, refs.Const), refs.Term{Kind: refs.Const, Name: value})
		gives := slices.Contains(clues.Constants(term), value) && !tested
		own := t.Owner == nil || len(clues.Against(me, refs.Param)) > 0 ||
			slices.Contains(clues.Against(me, refs.Column), refs.Col(t.Relation, t.Owner.Columns[0]))
		forOthers := !own && t.By == owners.User && t.Tenancy == nil && clues.AsksWho()
		switch {
		case len(f.Callers) == 0 && starts && (settles || balance || given && amount && !hints.Counter.In(column.Name)),
			balance && starts && !given && !hints.Counter.In(column.Name),
			forOthers && gives,
			forOthers && given && (amount || settles):
			return f
		}
	}
	return nil
}
