package rules

import (
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "former_member",
	Doc: "A member who was suspended or removed, or who has not been accepted yet, still reaches the tenant's rows, or " +
		"so does somebody whose row in a list of officers, or whose tie to a user, has ended. It is a leak when that state takes their " +
		"access away elsewhere, and a question when only its name tells.",
	Fix: "Test the membership's state in every helper and policy that looks members up.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Attempt != record.TryAsFormerMember || !e.Allowed() {
			return nothing()
		}
		verdict, t := in.worst(e, in.harm)
		if !verdict.Fails() {
			return nothing()
		}
		// Those who are invited or suspended may well see which tenant it is, and who is in it.
		table, one := t.Subject.Table, e.Own[0]
		aboutTenant := table.Membership != nil || table.Owner == nil && table.Tenancy != nil
		founds := t.Op == record.Insert && table.Tenancy != nil && table.Tenancy.Tenant.To == table
		if founds || aboutTenant && t.Op == record.Select || table.Membership != nil && t.Names {
			return nothing()
		}
		if !e.Lapsed || !search.Lapses(one) {
			verdict = open
		}
		f, found := verdict.shownBy(e, t)
		if !e.Lapsed {
			f.Cause = "no policy tests " + one.Row.Table.Object() + "." + one.Column
		}
		return f, found
	},
})
