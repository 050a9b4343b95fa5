package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

// readHarm says how grave it is that a view or a function gives an outsider what the table refuses them.
func (in Intent) readHarm(e *search.Effect, t *search.Touch) Verdict {
	table, way := t.Subject.Table, e.Way
	secrets, contacts := in.sensitive(t)
	delicate := len(secrets)+len(contacts) > 0
	numeric := func(name string) bool { return table.Column(name).Type.Category == "N" }
	dealings := hints.Dealing.In(table.Name) && slices.ContainsFunc(t.Columns, numeric)
	byHeader := table.Owner != nil && strings.HasPrefix(table.Owner.Label, refs.Header+"/")
	ofRank := table.Membership != nil || table.Bestows || slices.ContainsFunc(t.Columns, hints.Role.In)
	opaque := t.OnlyKeys() && !slices.ContainsFunc(t.Columns, hints.Handle.In)
	shared := hints.Shared.Word(way.Object[strings.Index(way.Object, ".")+1:])
	switch {
	case t.Manner == search.Confirmed:
		return confirmedHarm(e, t)
	case t.Manner == search.Totalled && (hints.Office.In(way.Object) || dealings || table.Tenancy != nil && way.Clues.AsksWho()):
		return open
	case t.Manner == search.Totalled:
		return advice
	case t.Side == search.Unowned:
		return in.unownedHarm(e, t, delicate)
	case t.Manner == search.Counted && (way.Helper || in.tally(table)), way.Helper && opaque:
		return advice
	case t.Manner == search.Counted && len(e.State) > 0, !delicate && byHeader:
		return open // a tenant that a header chooses is one that anybody may visit
	case delicate && len(e.State) == 0, table.Account():
		return leak
	case len(secrets) == 0 && len(contacts) == 1 && shownByChoice(e.State, table, contacts[0]):
		rest := *t
		rest.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(name string) bool { return strings.Contains(e.State[0].Column, name) })
		if len(rest.Columns) > 0 && table.Personal && !card(&rest) {
			return open // its user chose to show that, and not the rest
		}
		return excused(sharing(e.State))
	case len(e.State) > 0 && delicate && (len(secrets) > 0 || table.Personal):
		return leak
	case in.occupancy(t) && (len(e.State) == 0 || in.readInState(e, t.Subject) == leak):
		return open
	case len(e.State) > 0 && delicate && !in.readInState(e, t.Subject).Fails() && e.State[0].Row.Table != table:
		return open // that its parent is shared does not excuse its contact details
	case len(e.State) > 0:
		return in.readInState(e, t.Subject)
	case card(t) && shared != "":
		return excused(shared)
	case card(t) && t.OnlyKeys() && slices.ContainsFunc(e.Presented, func(c search.Cell) bool { return hints.Contact.In(c.Column) }):
		return open
	case card(t), in.excerpt(e, t), way.Helper, t.Manner == search.Derived && ofRank, shared != "":
		return open
	}
	return leak
}

// shownByChoice reports whether a state says that its user shows one column to everybody.
func shownByChoice(st search.State, table *owners.Table, column string) bool {
	return sharing(st) != "" && strings.Contains(st[0].Column, column) && !forSome(st[0], table)
}

// confirmedHarm is readHarm for an answer that only says whether the caller's guess was right.
func confirmedHarm(e *search.Effect, t *search.Touch) Verdict {
	table := t.Subject.Table
	presented := func(test func(column string) bool) bool {
		return slices.ContainsFunc(e.Presented, func(c search.Cell) bool { return c.Row == t.Row && test(c.Column) })
	}
	guessed := presented(func(column string) bool { return !inUniqueIndex(table, column) }) && !e.Way.Helper && len(e.Last().Args) > 1
	private := t.Side == search.Theirs && table.Membership == nil && !table.Bestows
	switch {
	case guessed && private && !hints.Gift.In(table.Name):
		return leak
	case table.Personal && presented(hints.Contact.In):
		return open // it tells who has an account
	case private && len(t.Columns) > 0 && aimsAt(e, t):
		return open // it tells the state of a row that they name and cannot read
	}
	return none
}

// aimsAt reports whether a call names a row by its key or by whose it is.
func aimsAt(e *search.Effect, t *search.Touch) bool {
	table := t.Subject.Table
	return sends(e, t, table.PrimaryKey()) || table.Owner != nil && sends(e, t, table.Owner.Columns)
}

// sends reports whether a call holds a row's value of one of some columns.
func sends(e *search.Effect, t *search.Touch, columns []string) bool {
	if t.Row == nil {
		return false
	}
	keys := t.Row.Values.Only(columns...).Marks()
	return slices.ContainsFunc(e.Last().Marks(), func(mark string) bool { return slices.Contains(keys, mark) })
}

// unownedHarm is readHarm for a table that is nobody's. To show some columns of one that has no policy is the usual way to publish
// just those.
func (in Intent) unownedHarm(e *search.Effect, t *search.Touch, delicate bool) Verdict {
	ruled := len(t.Subject.Relation.PoliciesFor(record.Select, catalog.Authenticated)) > 0
	code := func(name string) bool { // it is listed, and some function acts on it
		redeems := func(way *search.Way) bool {
			return way.Writes && len(way.Clues.Compared(refs.Col(t.Subject.Relation, name), refs.Param)) > 0
		}
		return hints.IsSecret(name) && !e.Way.Clues.AsksWho() && slices.ContainsFunc(in.Search.Ways, redeems)
	}
	whole := e.Way.View != nil && len(t.Columns) == len(t.Subject.Table.Columns)
	switch {
	case t.Manner != search.Shown || !t.Subject.Relation.RLS && t.Subject.Served:
		return none
	case len(e.State) > 0 && !delicate:
		return advice
	case delicate || hints.Credential.In(t.Subject.Table.Name) && !t.OnlyKeys() || whole && !in.public(t.Subject.Table):
		return leak
	case ruled && !t.OnlyKeys() && !e.Way.Helper, hints.Credential.In(e.Way.Object) && !t.OnlyKeys(), slices.ContainsFunc(t.Columns, code):
		return open
	case len(e.Changes) > 0 && !t.OnlyKeys() && len(e.Last().Marks()) == 0 && !e.Way.Clues.AsksWho(): // it takes a row off a queue
		return open
	}
	return none
}

// excerpt reports whether a view or a function is plainly written to publish a part of a row: a user's name and not their address,
// what was said and not by whom where that is meant to be anonymous, or the one value that a handle stands for.
func (in Intent) excerpt(e *search.Effect, t *search.Touch) bool {
	table, whole := t.Subject.Table, *t
	whole.Columns = slices.Sorted(maps.Keys(t.Old))
	_, contacts := in.sensitive(&whole)
	named := table.Personal && slices.ContainsFunc(t.Columns, hints.Display.In) && len(contacts) > 0
	unsigned := table.Owner != nil && !slices.Contains(t.Columns, table.Owner.Columns[0])
	masked := unsigned && slices.ContainsFunc(whole.Columns, hints.Anonymous.Only)
	resolved := len(t.Columns) == 1 && hints.URL.In(t.Columns[0]) &&
		slices.ContainsFunc(e.Presented, func(c search.Cell) bool { return c.Row == t.Row && table.UniqueOn(c.Column) })
	return t.Manner == search.Shown && (named || masked || resolved)
}

// occupancy reports whether a touch tells only when, where or how much of something on offer is taken, and not by whom.
func (in Intent) occupancy(t *search.Touch) bool {
	table := t.Subject.Table
	offered := table.Where(func(l *owners.Link) bool { return !l.IsUser() && in.shareable(l.To) })
	return len(offered) > 0 && len(t.Columns) > 0 && !slices.ContainsFunc(t.Columns, func(name string) bool {
		if l := table.LinkOn(name); l != nil {
			return !slices.Contains(offered, l)
		}
		return !strings.Contains("DN", table.Column(name).Type.Category) && !table.UniqueOn(append(owners.Columns(offered), name)...)
	})
}

// tally reports whether the number of a table's rows is commonly shown to all, as that of the likes of a post that can be shared.
func (in Intent) tally(t *owners.Table) bool {
	return hints.Follow.In(t.Name) || len(t.Where(func(l *owners.Link) bool { return !l.IsUser() && in.shareable(l.To) })) > 0
}
