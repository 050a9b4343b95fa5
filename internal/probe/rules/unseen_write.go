package rules

import (
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "unseen_write",
	Doc: "A member whose role does not run the tenant changes or deletes a fellow member's row that they cannot read. Only the " +
		"select policy keeps the API from sending that, so it is a question.",
	Fix:   "Make the test of the select policy in the policies for updates and deletes too.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		writes := atStart(e) && (e.Op == record.Update || e.Op == record.Delete)
		if !writes || !in.plainMember(e) || in.outsidersToo(e) || direct(e).Names {
			return nothing()
		}
		if in.Usual(e.Subject, record.Select, e.Actor).Outcome != record.Denied || !in.Seen(e.Subject, in.Search.World.Owner) {
			return nothing()
		}
		return open.says("%s %s, which they cannot read", who(e), deed(e, direct(e)))
	},
})
