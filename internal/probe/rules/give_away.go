package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "give_away",
	Doc: "A user moves a row of their own to a stranger or to another tenant, where it then stands as theirs. WITH CHECK does not " +
		"test what USING does. It is a leak. It is a question that a member with a low role moves a row between two tenants of " +
		"theirs, where a function keeps that for some roles.",
	Fix: "Give the update policy the same WITH CHECK as its USING, or none at all, in which case USING applies to both. Give a view " +
		"WITH CHECK OPTION.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Attempt != record.TryGiveAway || !e.Allowed() || direct(e) == nil {
			return nothing()
		}
		u := direct(e).Subject
		m := u.Table.Tenancy
		if e.Actor.Actor != record.Owner {
			if setter := in.Search.RoleSetter(u, e.Chosen.Names()[0]); setter != nil && in.Search.Low(m, e.Actor) {
				return open.says("%s moved a row of %s there, which %s does for some roles only", who(e), place(u), setter.Object())
			}
			return nothing()
		}
		if m != nil && m.Tenant.To == u.Table && slices.Contains(in.clues(e).Reads, m.Table.Relation) {
			return nothing() // those who run a tenant may hand it over
		}
		columns := e.Chosen.Names()
		f, found := leak.says("a user moved their row of %s to a stranger by setting %s", place(u), strings.Join(columns, " and "))
		f.Columns = columns
		return f, found
	},
})
