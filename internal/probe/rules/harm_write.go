package rules

import (
	"cmp"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

// writeHarm says how grave it is that a view or a function writes, for an outsider, a row that is not theirs.
func (in Intent) writeHarm(e *search.Effect, t *search.Touch) Verdict {
	table := t.Subject.Table
	others, counters := t.Changed()
	switch {
	case t.Indirect:
		return none
	case e.Way.View != nil && (t.Op != record.Insert || t.Side == search.Theirs && !hints.Inbox.In(table.Name)):
		return leak
	case t.Op == record.Insert && e.State.Aged() && len(e.Last().Args) == 0: // it may only note what has expired
		return in.insertHarm(e, t).atMost(open)
	case t.Op == record.Insert:
		return in.insertHarm(e, t)
	case e.State.Aged() && table.Owner != nil && sends(e, t, table.Owner.Columns):
		return open
	case e.State.Aged(): // anybody may clear away what has expired, if they do not choose whose
		return advice
	case t.Side == search.Unowned:
		return in.unownedWrite(e, t)
	case t.Op == record.Update && len(others)+len(counters) == 0:
		return advice
	case t.Op == record.Update && paid(e, t, slices.Concat(others, counters)):
		return none
	}
	switch counted := in.counting(t, others, counters); {
	case t.Op == record.Update && counted != leak:
		return counted
	case len(e.State) > 0 && hints.Writable.In(e.State.String()):
		return excused(hints.Writable.Word(e.State.String()))
	case in.dealsWith(e, t):
		return open
	}
	return leak
}

// counting judges an update that only counts something, and may note when. Any other is a leak.
func (in Intent) counting(t *search.Touch, others, counters []string) Verdict {
	table := t.Subject.Table
	if len(counters) == 0 || slices.ContainsFunc(counters, hints.Power.In) {
		return leak
	}
	verdict := open
	tally := !table.Personal || in.shareable(table) || hints.Log.Word(counters...) != ""
	if word := hints.Counter.Word(counters...); word != "" && tally {
		verdict = excused(word)
	}
	for _, name := range others {
		sooner := hints.Future.In(name) && (t.Old[name] == "" || t.New[name] < t.Old[name])
		decides := hints.Ended.In(name) || sooner || in.book.About(table.Relation).Names(refs.Col(table.Relation, name))
		switch {
		case table.Column(name).Type.Category != "D" || slices.Contains(t.Follows, name) || decides:
			return leak
		case !hints.Future.In(name) && !hints.Log.In(name) && !hints.Latest(name): // it says that something became of the row
			verdict = open
		}
	}
	return verdict
}

// dealsWith reports whether an update is part of booking, bidding on or joining a row that the caller can read. It leaves the
// row's words and its user alone, and the caller either adds a row of their own to it or is named in it.
func (in Intent) dealsWith(e *search.Effect, t *search.Touch) bool {
	table := t.Subject.Table
	taken := table.Owner != nil && slices.Contains(t.Columns, table.Owner.Columns[0])
	if t.Op != record.Update || taken || reworded(t) || !search.Covered(e.State, in.Shows(t.Subject)) {
		return false
	}
	return signs(*t, e.Actor) || e.Touch(func(own search.Touch) bool {
		hangs := own.Subject.Table.Where(func(l *owners.Link) bool { return l.To == table })
		return own.Op == record.Insert && len(hangs) > 0 && signs(own, e.Actor)
	}) != nil
}

// signs reports whether a row names somebody after it was written.
func signs(t search.Touch, person *fixture.Person) bool {
	return len(t.Subject.Table.Where(func(l *owners.Link) bool { return l.IsUser() && t.Points[l] == person })) > 0
}

// unownedWrite is writeHarm for a table that is nobody's.
func (in Intent) unownedWrite(e *search.Effect, t *search.Touch) Verdict {
	table, blind := t.Subject.Table, !e.Way.Clues.AsksWho()
	others, _ := t.Changed()
	overwritten := slices.ContainsFunc(t.Follows, func(name string) bool {
		sent := func(arg act.Arg) bool { return arg.Value.Text == t.New[name] }
		return table.Column(name).NotNull && (t.Moved(name) == 0 || slices.ContainsFunc(e.Last().Args, sent))
	})
	passing := (hints.Log.In(table.Name) || hints.Inbox.In(table.Name)) && !in.public(table)
	scratch := len(table.Policies) == 0 && !hints.Credential.In(table.Name) || passing // such as a cache or a rate limit
	moved := slices.ContainsFunc(t.Follows, func(name string) bool { return t.Moved(name) != 0 && !hints.Counter.In(name) })
	switched := slices.ContainsFunc(others, func(name string) bool { return t.Old[name] != "" && !isAmount(table, table.Column(name)) })
	erased := t.Op == record.Delete && blind && aimsAt(e, t) && len(e.Last().Args) == 1 && takesAddress(table)
	switch {
	case !scratch && (overwritten || t.Op == record.Delete):
		return leak
	case !passing && (overwritten && reworded(t) || erased):
		return open
	case !scratch && (moved || switched && blind) && len(e.Changes) == 1:
		return open // they change it as they like, and no order or other row of theirs stands for that
	}
	return none
}

// reworded reports whether an update put a text of the caller's in the place of another.
func reworded(t *search.Touch) bool {
	return t.Op == record.Update && slices.ContainsFunc(t.Follows, func(name string) bool {
		return t.Subject.Table.LinkOn(name) == nil && t.Subject.Table.Column(name).Type.Category == "S" && t.Old[name] != ""
	})
}

// paid reports whether some numbers of another's row only rose, and the caller's own fell, as in a transfer.
func paid(e *search.Effect, t *search.Touch, columns []string) bool {
	fell := func(own search.Touch) bool {
		less := func(name string) bool {
			replaced := e.Way != nil && !own.Indirect && !slices.Contains(e.Way.Clues.Used, refs.Col(own.Subject.Relation, name))
			return own.Moved(name) < 0 && !replaced
		}
		return own.Side == search.Own && own.Op == record.Update && slices.ContainsFunc(own.Columns, less)
	}
	return !slices.ContainsFunc(columns, func(name string) bool { return t.Moved(name) <= 0 }) && slices.ContainsFunc(e.Touches, fell)
}

// insertHarm is writeHarm for a new row.
func (in Intent) insertHarm(e *search.Effect, t *search.Touch) Verdict {
	table := t.Subject.Table
	signed := signs(*t, e.Actor)
	forged := len(table.Where(func(l *owners.Link) bool {
		return l.IsUser() && t.Points[l] != nil && t.Points[l].Head != e.Actor.Head && hints.Author.In(l.Columns[0])
	})) > 0
	filled := len(e.Last().Args) > len(table.Links)
	// The caller chose whose row it is, and the function never asks who they are.
	assigned := table.By == owners.User && table.Owner != nil && slices.Contains(t.Follows, table.Owner.Columns[0])
	inName := assigned && !signed && !e.Way.Clues.AsksWho() &&
		hints.Owner.Word(table.Owner.Name()) == "user" && hints.Owner.Only(table.Owner.Name()) && !takesAddress(table)
	notice := !slices.ContainsFunc(t.Follows, func(name string) bool { return table.LinkOn(name) == nil }) && table.By == owners.User &&
		e.Touch(func(own search.Touch) bool {
			return own.Op == record.Insert && own.Subject != t.Subject && signs(own, e.Actor)
		}) != nil
	worded := slices.ContainsFunc(t.Follows, func(name string) bool {
		return table.LinkOn(name) == nil && table.Column(name).Type.Category == "S"
	})
	pays := slices.ContainsFunc(e.Touches, func(other search.Touch) bool {
		offsets := func(name string) bool { return other.Moved(name) < 0 && other.Moved(name) == -t.Moved(name) }
		entry := other.Side == search.Own && other.Subject == t.Subject && other.Op == record.Insert
		debit := entry && slices.ContainsFunc(other.Columns, offsets)
		return debit || other.Side == search.Theirs && other.Op == record.Update && paid(e, &other, nil)
	})
	joins := table.Membership != nil && table.By == owners.Tenant
	switch word := cmp.Or(hints.Plea.Word(table.Name), hints.Inbox.Word(table.Name)); {
	case t.Side == search.Unowned && !e.Way.Clues.AsksWho() && in.reserved(t.Subject, t.Op) && !in.Can(t.Subject, t.Op, e.Actor):
		if slices.ContainsFunc(t.Subject.Permissive(t.Op, catalog.Authenticated), func(p *catalog.Policy) bool { return p.Command == t.Op }) {
			return leak
		} else if in.curated(t.Subject) && len(t.Follows) > 1 {
			return open
		}
		return none
	case t.Side != search.Theirs || table.Platform && !table.Account() && t.Subject.Bucket == nil || pays:
		return none
	case forged:
		return leak
	case inName && word != "" && (!hints.Inbox.In(table.Name) || table.UniqueOn(owners.Columns(table.Links)...)):
		return open
	case word != "":
		return excused(word)
	case sharing(e.State) != "" && !in.high(t):
		return excused(sharing(e.State))
	case joins && (len(e.State) > 0 || in.public(table.Owner.To)) && !in.high(t):
		return open
	case table.Membership != nil:
		return leak
	case signed && table.By == owners.User, table.By == owners.Parent && in.public(table.Owner.To):
		return none // a row that also names the caller, such as a message, is theirs to add
	case hints.Log.In(table.Name) && (signed || !worded && (!inName || !filled)):
		return advice
	case hints.Log.In(table.Name), notice, signed && table.By == owners.Parent:
		return open
	}
	return leak
}

// reserved reports whether a table's policies keep an operation for some users, whom they look up or know by a claim.
func (in Intent) reserved(u *search.Subject, op record.Op) bool {
	return slices.ContainsFunc(u.Permissive(op, catalog.Authenticated), in.stricter)
}
