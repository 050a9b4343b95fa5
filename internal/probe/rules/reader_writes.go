package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "reader_writes",
	Doc: "A member whose role is named for reading, such as viewer, changes or deletes what others wrote. It is a leak. That they " +
		"add rows which only higher roles can change is a question.",
	Fix:   "Test the role in each policy that allows a write. A policy for all commands allows writes too.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		inTenant := e.Subject != nil && e.Subject.Circle() != nil && e.Subject.Table.By != owners.User || e.Way != nil
		reader := e.Actor.Actor == record.Member && hints.Rank(e.Role) == hints.Reading && hints.ReadingRole.In(e.Role)
		ordinary := e.Allowed() && e.Plain() && (e.Decisive() || e.Way != nil)
		if !inTenant || !reader || !ordinary {
			return nothing()
		}
		verdict, t := in.worst(e, func(e *search.Effect, t *search.Touch) Verdict {
			table := t.Subject.Table
			named := slices.ContainsFunc(e.State, func(one search.Setting) bool { return one.Actors }) ||
				hints.Writable.In(e.State.String())
			switch {
			case t.Op == record.Select, t.Indirect, t.Side != search.Theirs, t.Subject.Circle() == nil, table.Membership != nil, named:
				return none
			case t.Op == record.Insert && e.Way == nil && in.onlyOthersEdit(e):
				return open
			case t.Op == record.Insert || t.Names:
				return none
			case e.Way != nil:
				return in.harm(e, t)
			}
			return leak
		})
		if !verdict.Fails() || in.outsidersToo(e) {
			return nothing()
		}
		return verdict.shownBy(e, t)
	},
})

// onlyOthersEdit reports whether a table's update policies test a role and no author, and its rows are no remarks that anybody may make.
func (in Intent) onlyOthersEdit(e *search.Effect) bool {
	t := e.Subject.Table
	clues := in.Search.Deciding(e.Subject, record.Update, e.Actor.DatabaseRole())
	byAuthor := slices.ContainsFunc(clues.Against(refs.Term{Kind: refs.Me}, refs.Column), func(term refs.Term) bool {
		return term.Relation == t.Relation
	})
	remark := hints.Offer.In(t.Name) || hints.Plea.In(t.Name) || hints.Log.In(t.Name) || hints.Inbox.In(t.Name)
	byRole := t.Owner != nil && t.Tenancy != nil && clues.Names(refs.Col(t.Tenancy.Table.Relation, t.Tenancy.Role))
	return byRole && !byAuthor && !remark && !in.Can(e.Subject, record.Update, e.Actor)
}

// outsidersToo reports whether a stranger can do the same to a table, which is then the finding.
func (in Intent) outsidersToo(e *search.Effect) bool {
	return e.Subject != nil && in.Can(e.Subject, e.Op, in.Search.World.Stranger)
}
