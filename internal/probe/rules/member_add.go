package rules

import (
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "member_add",
	Doc: "A member whose role does not manage members adds one, which is a leak. It is a question when the policy gives " +
		"newcomers the lowest role, and when they invite somebody in a role that runs the tenant.",
	Fix: "Let only the roles that run a tenant write its members, and test the new role as well as the caller's.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		added := e.Attempt == record.TryAdd && e.Allowed()
		if added && e.Subject.Table.Membership == nil && in.Search.Low(e.Subject.Table.Tenancy, e.Actor) {
			for name, role := range e.Last().Values {
				high := hints.Role.In(name) && hints.Rank(role.Text) >= hints.High
				if high && hints.Invitation.In(e.Subject.Table.Name) && !in.decides(e, direct(e)) {
					return open.says("%s added a row to %s with %s = %s", who(e), place(e.Subject), name, role.SQL)
				}
			}
		}
		return in.manages(e, "added a member to", func(t *search.Touch, _ int) bool { return t.Op == record.Insert && !t.Names })
	},
})
