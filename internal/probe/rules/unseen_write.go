package rules

import (
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "unseen_write",
	Doc: "A member whose role does not run the tenant changes or deletes a fellow member's row that they cannot read: with no " +
		"filter, or by deleting a row that it hangs on. It is a question.",
	Fix:   "Make the test of the select policy in the policies for updates and deletes too, and let no delete cascade to such rows.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		writes := atStart(e) && (e.Op == record.Update || e.Op == record.Delete)
		if !writes || !in.plainMember(e) || in.outsidersToo(e) || direct(e).Names {
			return nothing()
		}
		t := e.Touch(func(t search.Touch) bool {
			u := t.Subject
			written := !t.Indirect || t.Op == record.Delete && len(u.Table.Where(search.Authors)) > 0 && u.Row != nil && len(u.Words()) > 0
			return written && !t.Names && in.Seen(u, in.Search.World.Owner) && in.Usual(u, record.Select, e.Actor).Outcome == record.Denied
		})
		if t == nil {
			return nothing()
		}
		return open.on(e, t, "%s %s, which they cannot read", who(e), deed(e, t))
	},
})
