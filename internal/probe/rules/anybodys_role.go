package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "anybodys_role",
	Doc: "The one policy for a write asks for a role that runs the tenant, and a member with a low role gets through, as when it " +
		"finds an administrator and does not ask whether that is the caller. It is a question.",
	Fix:   "Compare the member in that lookup with auth.uid().",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !atStart(e) || !in.Search.Low(e.Subject.Tenancy, e.Actor) || in.outsidersToo(e) {
			return nothing()
		}
		m, policies := e.Subject.Tenancy, e.Subject.Permissive(e.Op, e.Actor.DatabaseRole())
		if e.Op == record.Select || len(policies) != 1 {
			return nothing()
		}
		clues := in.book.Policy(policies[0])
		asked := clues.Constants(refs.Col(m.Table.Relation, m.Role))
		lower := slices.ContainsFunc(asked, func(role string) bool { return hints.Rank(role) < hints.High })
		if len(asked) == 0 || lower || clues.AsksWho() {
			return nothing()
		}
		return open.says("%s %s, although the policy asks for the role %q", who(e), deed(e, direct(e)), asked[0])
	},
})
