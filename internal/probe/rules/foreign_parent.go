package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "foreign_parent",
	Doc: "A stranger points a row of their own at another's parent row or tenant, since foreign keys ignore row level security. It " +
		"is a leak when the row lands in that tenant, when the other user sees it, or when it changes or gains anything. A " +
		"required link that crosses tenants is a question, and a pointer that nobody sees is advice.",
	Fix: "Test the parent in WITH CHECK, on insert and on update, or make the foreign key include the tenant.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Way != nil && writesOwn(e) {
			return in.attachesByCall(e)
		} else if e.Attempt != record.TryAttach || !e.Allowed() {
			return nothing()
		}
		t, l := e.Subject.Table, e.Link
		first := fmt.Sprintf("pointed %s of their own row of %s at another's", l.Name(), place(e.Subject))
		plea := cmp.Or(hints.Plea.Word(t.Name), hints.Inbox.Word(t.Name))
		if verdict, gained := in.gained(e); verdict.Fails() && (!in.public(l.To) || plea == "" && !e.Then.Introduces()) {
			return verdict.steps(e, gained, first)
		}
		if copied := e.Touch(func(t search.Touch) bool { return t.CopiedTo != nil && !card(&t) }); copied != nil && plea == "" {
			return leak.on(e, copied, "a stranger %s, and a trigger copied %s of %s to them", first, copied.Columns[0], place(copied.Subject))
		}
		// The row is a visitor's own, such as a comment, and does not become the other's.
		visitors := t.By == owners.User || t.By == owners.Parent && len(t.Where((*owners.Link).IsUser)) > 0 || l != t.Owner
		bookmark := l.To == t || t.Personal && l.Optional
		spreads := slices.ContainsFunc(e.Touches, func(other search.Touch) bool {
			changed, _ := other.Changed()
			harmed := other.Op == record.Delete || other.Op == record.Update && len(changed) > 0
			return other.Indirect && other.Side == search.Theirs && harmed
		})
		overwrites := slices.ContainsFunc(e.Touches, func(other search.Touch) bool {
			return other.Indirect && other.Side == search.Theirs && (other.Op == record.Delete || reworded(&other))
		})
		toTenant := t.Tenancy != nil && l.To == t.Tenancy.Tenant.To
		verdict := advice
		switch {
		case in.public(l.To) && visitors:
			return nothing()
		case overwrites:
			verdict = leak
		case plea != "":
			verdict = excused(plea)
		case in.shareable(l.To) && visitors && t.Tenancy == nil:
		case l == t.Owner && (!l.Optional || toTenant), e.Seen, spreads:
			verdict = leak
		case l.To == nil && l != t.Owner && t.Tenancy != nil: // inside their own tenant it only narrows what a member gets
		case !bookmark && (l.To == nil || toTenant):
			verdict = leak
		case !bookmark && !l.Optional && (t.Tenancy != nil || hints.Dealing.In(t.Name)):
			verdict = open
		}
		if in.awaitsAnswer(e) && !overwrites {
			verdict = verdict.atMost(open)
		}
		f, found := verdict.says("a stranger %s", first)
		if f.Columns = l.Columns; e.Seen {
			f.Deed += ", where that user sees it"
		}
		return f, found
	},
})

// awaitsAnswer reports whether a row that joins two parents is held by its insert policy to a state that says it is an invitation.
func (in Intent) awaitsAnswer(e *search.Effect) bool {
	t := e.Subject.Table
	return len(t.Where((*owners.Link).IsParent)) > 1 && slices.ContainsFunc(in.clues(e).Tests, func(pair [2]refs.Term) bool {
		return pair[0].Relation == t.Relation && pair[1].Kind == refs.Const && hints.Waiting.In(pair[1].Name)
	})
}

// attachesByCall judges a function that points the caller's row at a parent which they cannot read in any state.
// One that adds such a row may be meant for whoever was told the parent's id.
func (in Intent) attachesByCall(e *search.Effect) (Finding, bool) {
	t := e.Attached()
	if gain, _ := in.gained(e); t == nil || gain.Fails() || in.shareable(t.Attached.To) {
		return nothing()
	}
	table, verdict := t.Subject.Table, advice
	switch plea := cmp.Or(hints.Plea.Word(table.Name), hints.Inbox.Word(table.Name)); {
	case plea != "":
		verdict = excused(plea)
	case t.Op == record.Update && t.Attached == table.Owner:
		verdict = leak
	case e.Seen:
		verdict = open
	}
	f, found := verdict.atMost(in.capability(e)).on(e, t, "a stranger pointed %s of their own row of %s at another's through %s",
		t.Attached.Name(), place(t.Subject), e.Object())
	f.Columns = t.Attached.Columns
	return f, found
}
