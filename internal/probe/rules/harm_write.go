package rules

import (
	"cmp"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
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
	case t.Op == record.Insert:
		return in.insertHarm(e, t)
	case e.State.Aged(): // anybody may clear away what has expired
		return advice
	case t.Side == search.Unowned:
		overwritten := slices.ContainsFunc(t.Follows, func(name string) bool {
			sent := func(arg act.Arg) bool { return arg.Value.Text == t.New[name] }
			return table.Column(name).NotNull && (t.Moved(name) == 0 || slices.ContainsFunc(e.Last().Args, sent))
		})
		passing := hints.Log.In(table.Name) || hints.Inbox.In(table.Name)
		scratch := len(table.Policies) == 0 && !hints.Credential.In(table.Name) || passing // such as a cache or a rate limit
		if !scratch && (overwritten || t.Op == record.Delete) {
			return leak
		}
		if !passing && overwritten && reworded(t) {
			return open
		}
		moved := slices.ContainsFunc(t.Follows, func(name string) bool { return t.Moved(name) != 0 && !hints.Counter.In(name) })
		if !scratch && moved && len(e.Changes) == 1 {
			return open // they move an amount as they like, and no order or other row of theirs stands for it
		}
		return none
	case t.Op == record.Update && len(others)+len(counters) == 0:
		return advice
	case t.Op == record.Update && paid(e, t, slices.Concat(others, counters)):
		return none
	case t.Op == record.Update && len(others) == 0 && !slices.ContainsFunc(counters, hints.Power.In):
		if word := hints.Counter.Word(counters...); word != "" {
			return excused(word)
		}
		return open
	case len(e.State) > 0 && hints.Writable.In(e.State.String()):
		return excused(hints.Writable.Word(e.State.String()))
	}
	return leak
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
		less := func(name string) bool { return own.Moved(name) < 0 }
		return own.Side == search.Own && own.Op == record.Update && slices.ContainsFunc(own.Columns, less)
	}
	return !slices.ContainsFunc(columns, func(name string) bool { return t.Moved(name) <= 0 }) && slices.ContainsFunc(e.Touches, fell)
}

// insertHarm is writeHarm for a new row.
func (in Intent) insertHarm(e *search.Effect, t *search.Touch) Verdict {
	table := t.Subject.Table
	signed, forged := false, false
	for l, person := range t.Points {
		signed = signed || l.IsUser() && person == e.Actor
		forged = forged || l.IsUser() && person.Head != e.Actor.Head && hints.Author.In(l.Columns[0])
	}
	worded := slices.ContainsFunc(t.Follows, func(name string) bool {
		return table.LinkOn(name) == nil && table.Column(name).Type.Category == "S"
	})
	pays := slices.ContainsFunc(e.Touches, func(other search.Touch) bool {
		return other.Side == search.Theirs && other.Op == record.Update && paid(e, &other, nil)
	})
	joins := table.Membership != nil && table.By == owners.Tenant
	switch word := cmp.Or(hints.Plea.Word(table.Name), hints.Inbox.Word(table.Name)); {
	case t.Side != search.Theirs || table.Platform && !table.Account() && t.Subject.Bucket == nil || pays:
		return none
	case forged:
		return leak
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
	case hints.Log.In(table.Name) && (signed || !worded):
		return advice
	case hints.Log.In(table.Name), signed && table.By == owners.Parent:
		return open
	}
	return leak
}
