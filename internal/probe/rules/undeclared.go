package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: record.RuleUndeclared,
	Doc: "Somebody did what the access in pgassay.toml does not let them, by any way: on the table, through a view or a function, " +
		"or after other steps. To read a hidden column or to set a protected one counts too. It is a leak.",
	Fix: "Close the way in. If the access is meant, add it to the declaration.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		for _, shown := range []*search.Effect{e, e.Then} {
			if breaches := in.Breaches(e, shown); len(breaches) > 0 {
				b := breaches[0]
				words := "called " + e.Object()
				if b.Touch != nil {
					words = deed(shown, b.Touch)
				}
				if shown != e {
					words = step(e) + ", and then " + words
				}
				f, found := leak.on(shown, b.Touch, "%s %s, %s", who(e), words, b.Why)
				f.Columns = b.Columns
				return f, found
			}
		}
		return nothing()
	},
})

// Breach is a way in which an effect lies outside a declaration.
type Breach struct {
	Name    string // of the declaration
	Op      record.Op
	Touch   *search.Touch
	Columns []string // when they are hidden or protected
	Via     string   // the way in, when it is no ordinary request on the table
	Why     string
}

// Breaches gives the ways in which an effect, or what it led to, lies outside the declarations.
func (in Intent) Breaches(e, shown *search.Effect) []Breach {
	unnamed := e.Attempt == record.TryAsInvitee || e.Attempt == record.TryAsQualified // no entry can speak of them
	if !shown.Allowed() || len(in.Declared) == 0 || unnamed || !in.capability(shown).Fails() {
		return nil
	}
	via := ""
	if shown != e || e.Way != nil {
		via = e.Object()
	}
	var breaches []Breach
	allows := func(entries []config.Entry, m *owners.Membership, t search.Touch, via string) bool {
		return entries == nil || slices.ContainsFunc(entries, func(entry config.Entry) bool {
			return (entry.Via == "" || entry.Via == via) && in.Fits(entry, e.Actor, m, t)
		})
	}
	touches := shown.Touches
	if shown.Bypassed {
		touches = []search.Touch{in.Aimed(shown)}
	}
	mine, reached := true, len(touches) == 0
	for i := range touches {
		t := &touches[i]
		access, b := in.access(t.Subject), Breach{Name: Name(t.Subject), Op: t.Op, Touch: t, Via: via}
		if t.Indirect {
			b.Via = e.Object()
		}
		counts := in.counts(shown, t)
		reached, mine = reached || t.Side != search.Own, mine && (t.Names || t.Side != search.Theirs)
		hidden := slices.DeleteFunc(slices.Clone(t.Columns), func(c string) bool { return !slices.Contains(access.Hidden, c) })
		protected := slices.DeleteFunc(slices.Clone(t.Follows), func(c string) bool { return !slices.Contains(access.Protected, c) })
		switch {
		case len(protected) > 0 && !t.Indirect:
			b.Columns, b.Why = protected, "and set "+strings.Join(protected, " and ")+", which is declared as protected"
		case counts && t.Op == record.Select && len(hidden) > 0 && !t.Names:
			b.Columns, b.Why = hidden, "with "+strings.Join(hidden, " and ")+", which is declared as hidden"
		case counts && !allows(access.Ops[t.Op], t.Subject.Tenancy, *t, b.Via):
			b.Why = fmt.Sprintf("which the declared access to %s does not allow", b.Name)
		default:
			continue
		}
		breaches = append(breaches, b)
	}
	way, asked := in.Declared[e.Object()], search.Touch{Names: mine && !e.Actor.Actor.Outsider()}
	used := e.Way != nil && shown == e && e.Plain() && reached
	if used && way != nil && !allows(way.Ops[e.Op], in.Search.WayTenancy(e.Way), asked, "") {
		breaches = append(breaches, Breach{Name: e.Object(), Op: e.Op, Why: "which its declared access does not allow"})
	}
	return breaches
}

// counts reports whether a touch is a use of its table by the actor. What a trigger writes along the way is not,
// but a delete that spreads from a row which no declaration speaks of is.
func (in Intent) counts(e *search.Effect, t *search.Touch) bool {
	switch {
	case t.Indirect:
		member := e.Actor.Actor == record.Member && e.Subject != nil && e.Subject.Tenancy != nil
		runs := e.Actor.Actor == record.Owner || member && e.Role == in.Search.World.Roles(e.Subject.Tenancy)[0].Name
		spreads := t.Op == record.Delete && t.Side == search.Theirs && !runs
		return spreads && e.Subject != nil && in.access(e.Subject).Ops[e.Op] == nil
	case t.Side == search.Own:
		return t.Op == record.Insert && t.Subject.Table.Owner == nil && t.Subject.Bucket == nil
	case t.Op == record.Select && e.Way != nil:
		helps := e.Way.Helper && (t.OnlyKeys() || t.Names)
		return !t.Known && t.Manner != search.Confirmed && t.Manner != search.Totalled && !helps
	}
	return true
}
