package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "member_promote",
	Doc: "A member raises their own role, or names themselves as the tenant's owner. It is a leak for a role that does not manage " +
		"members. For one that does, it is a question when a policy protects the highest role, or keeps something for it alone.",
	Fix: "Let only the roles that run a tenant write its members, and test the new role as well as the caller's.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Attempt == record.TrySeize && e.Allowed() && e.Subject.Table.Tenancy.Tenant.To == e.Subject.Table {
			m, verdict := e.Subject.Table.Tenancy, none
			if in.Search.Low(m, e.Actor) && hints.Proprietor.In(e.Link.Name()) {
				verdict = leak
			} else if e.Then != nil && (e.Link == e.Subject.Table.Owner || hints.Proprietor.In(e.Link.Name())) {
				verdict = open
			}
			return verdict.says("%s made themselves the %s of their tenant's row of %s", who(e), e.Link.Name(), place(e.Subject))
		}
		return in.manages(e, "raised their own role in", func(t *search.Touch, _ int) bool {
			after := in.rank(t.Subject.Table, t.New)
			return t.Op == record.Update && t.Names && after >= 0 && after < in.rank(t.Subject.Table, t.Old)
		})
	},
})

// manages judges what a member did to the table of members, by any way. A test gets each touch and the member's own rank.
func (in Intent) manages(e *search.Effect, deed string, test func(t *search.Touch, own int) bool) (Finding, bool) {
	inState := len(e.State) > 0 && e.Way == nil
	if e.Actor.Actor != record.Member || !e.Allowed() || e.How != "" || inState {
		return nothing()
	}
	for _, shown := range []*search.Effect{e, e.Then} {
		if shown == nil || shown != e && e.Subject != nil && e.Subject.Table.Membership != nil {
			continue
		}
		for i := range shown.Touches {
			t := &shown.Touches[i]
			m := t.Subject.Table.Membership
			ranked := m != nil && !t.Indirect && t.Side == search.Theirs && len(in.Search.World.Roles(m)) >= 2
			if !ranked || in.outsidersToo(shown) && shown.Plain() {
				continue
			}
			held := func(role fixture.Option) bool { return role.Name == in.Search.RoleIn(m, e.Actor) }
			own := slices.IndexFunc(in.Search.World.Roles(m), held)
			if own == 0 || !test(t, own) || in.capability(shown) != leak {
				continue
			}
			if in.decides(shown, t) && t.Op != record.Update {
				continue
			}
			verdict := advice
			top := in.rank(m.Table, t.Old) == 0 || in.rank(m.Table, t.New) == 0
			lowByName := hints.Rank(e.Role) < hints.High && hints.Rank(e.Actor.Role) < hints.High && hints.Rank(e.Role) != hints.Unranked
			if in.Search.Low(m, e.Actor) || t.Names && lowByName {
				verdict = leak
			} else if top && (in.protectsTop(m) || t.Names && shown.Then != nil) {
				verdict = open
			} else if !top {
				continue
			}
			if t.Op == record.Insert && shown.Subject != nil && in.onlyLowest(shown) {
				verdict = verdict.atMost(open)
			}
			first := ""
			if shown != e {
				first = step(e) + ", and then "
			}
			if shown.Way != nil {
				return verdict.on(shown, t, "%s %s%s %s through %s", who(e), first, deed, place(t.Subject), shown.Way.Object)
			}
			return verdict.on(shown, t, "%s %s%s %s", who(e), first, deed, place(t.Subject))
		}
	}
	return nothing()
}

// onlyLowest reports whether a policy that lets members be added is written to give them the lowest role and no other,
// and no other policy leaves roles out of account.
func (in Intent) onlyLowest(e *search.Effect) bool {
	m := e.Subject.Table.Membership
	roles := in.Search.World.Roles(m)
	test := fmt.Sprintf(" AND (%s = %s", m.Table.Column(m.Role).SQL, roles[len(roles)-1].Values[m.Role].SQL)
	policies := e.Subject.Permissive(e.Op, catalog.Authenticated)
	lowest := func(p *catalog.Policy) bool { return strings.Contains(p.WithCheck, test) }
	anyRole := func(p *catalog.Policy) bool { return !in.book.Policy(p).Names(refs.Col(m.Table.Relation, m.Role)) }
	return slices.ContainsFunc(policies, lowest) && !slices.ContainsFunc(policies, anyRole)
}

// protectsTop reports whether some policy on a table of members leaves out the rows that have the highest role.
func (in Intent) protectsTop(m *owners.Membership) bool {
	test := fmt.Sprintf("%s <> %s", m.Table.Column(m.Role).SQL, in.Search.World.Roles(m)[0].Values[m.Role].SQL)
	return slices.ContainsFunc(m.Table.Policies, func(p *catalog.Policy) bool { return strings.Contains(p.Using+p.WithCheck, test) })
}
