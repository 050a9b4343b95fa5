package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "locked_out",
	Doc: "A table's policies are written for the row's user, and that user cannot do it: the policy never matches, only " +
		"restrictive policies exist, or the role lacks the privilege. A policy for updates or deletes with none for " +
		"select is a question.",
	Fix:   "Grant the privilege to authenticated, and check that a permissive policy compares the right column with auth.uid().",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Unseen != nil {
			return nothing()
		} else if in.writesUnseen(e) {
			f, found := open.says("%s may %s a row of %s and read none, so the API, which filters each write, cannot do it",
				who(e), e.Op, place(e.Subject))
			f.Remedy = "Add a select policy for the row's user, or drop the policy that nobody can use."
			return f, found
		} else if !in.lockedOut(e) {
			return nothing()
		}
		since := strings.TrimSuffix(", since "+e.Detail, ", since ")
		return broken.says("%s cannot %s a row of their own in %s%s", who(e), e.Op, place(e.Subject), since)
	},
})

// writesUnseen reports whether an effect is the owner's update or delete, under a policy for just that, where no policy lets them read.
func (in Intent) writesUnseen(e *search.Effect) bool {
	u := e.Subject
	filtered := u != nil && (e.Op == record.Update || e.Op == record.Delete) && u.Relation.RLS
	if !filtered || u.Bucket != nil && u.Bucket.Public {
		return false
	}
	forOwner := e.Plain() && e.Allowed() && e.Actor.Actor == record.Owner && singledOut(e)
	return forOwner && in.clues(e).Names(refs.Term{Kind: refs.Me}) &&
		len(u.Permissive(record.Select, catalog.Authenticated)) == 0 && !in.outsidersToo(e)
}

func (in Intent) lockedOut(e *search.Effect) bool {
	u := e.Subject
	if !e.Nobody || e.Actor.Actor != record.Owner {
		return false
	}
	if u.Relation.Platform || !u.Owned() || u.Table.Bestows || !in.clues(e).Names(refs.Term{Kind: refs.Me}) {
		return false
	}
	role := e.Actor.DatabaseRole()
	policies, privileged := u.Permissive(e.Op, role), u.Relation.Grants[role].Allows(e.Op)
	// A policy for all commands may leave it to the grants to say which.
	singledOut := slices.ContainsFunc(policies, func(p *catalog.Policy) bool { return p.Command == e.Op })
	narrowed := slices.ContainsFunc(u.Policies(e.Op, role), func(p *catalog.Policy) bool {
		return p.Command == e.Op && in.book.Policy(p).Names(refs.Term{Kind: refs.Me})
	})
	switch {
	case len(policies) == 0 && narrowed && privileged:
		return true
	case !u.Served && !search.Reachable(u.Relation), e.Op != record.Select && (privileged || !singledOut):
		return false
	case len(policies) == 0:
		return true
	}
	return in.writtenForOwner(u, in.clues(e))
}

// writtenForOwner reports whether some policies test nothing but the links that lead to the row's own user, so that nothing is
// left to chance.
func (in Intent) writtenForOwner(u *search.Subject, clues *refs.Clues) bool {
	t, w := u.Table, in.Search.World
	chance := func(term refs.Term) bool {
		other := in.model.Of(term.Relation)
		if term.Kind != refs.Column {
			return term.Kind == refs.Field || term.Kind == refs.Claim && term.Name != refs.JWT
		}
		tenants := t.Tenancy != nil && other == t.Tenancy.Table && other.By == owners.Tenant
		parents := t.Owner != nil && other == t.Owner.To && t.By != owners.User
		related := other == t || tenants || parents
		return !related || w.Has(other, w.Owner) == nil || !other.LinkOrKey(term.Name)
	}
	another := func(term refs.Term) bool { // such as a message's recipient
		row := w.Has(in.model.Of(term.Relation), w.Owner)
		if row != nil && row.Table == t && t.By == owners.User && t.LinkOn(term.Name) == t.Owner {
			return false // it leads to them, though maybe by a key that is not their id
		}
		return row == nil || row.Table.LinkOn(term.Name) != nil && row.Values[term.Name].Text != w.Owner.ID
	}
	return !slices.ContainsFunc(clues.Terms, chance) && !slices.ContainsFunc(clues.Against(refs.Term{Kind: refs.Me}, refs.Column), another)
}
