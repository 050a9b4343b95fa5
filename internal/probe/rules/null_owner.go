package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "null_owner",
	Doc: "An outsider reaches a row once its user or its parent is NULL, as after the user's deletion or before anybody has " +
		"claimed it. It is a leak, or a question where rows with no owner may be built-in ones for all to read.",
	Fix:   "Make the column NOT NULL, or take the test for NULL out of the policy.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !intrusion(e, e.Op) || !orphans(e.State) {
			return nothing()
		}
		verdict := leak
		column := e.State[0]
		// A policy that spells out that such rows are for all, on a column that no deletion empties, is how built-in rows are shared.
		emptied := slices.ContainsFunc(column.Row.Table.ForeignKeys, func(k *catalog.ForeignKey) bool {
			return k.OnDelete == "set null" && slices.Contains(k.Columns, column.Column)
		})
		// So is a place for a second party, where that is all that they can fill in.
		grant, vacant := e.Subject.Relation.Grants[e.Actor.DatabaseRole()], column.Row.Table.LinkOn(column.Column) != e.Subject.Table.Owner
		volunteers := e.Op == record.Update && vacant && slices.Equal(grant.Update, []string{column.Column})
		if e.Op == record.Select && !emptied || e.Op == record.Insert || volunteers {
			verdict = open
		}
		if e.Op == record.Insert && !slices.ContainsFunc(in.Shows(e.Subject), orphans) && e.Subject.Table.Tenancy == nil {
			verdict = advice // it is sent without a name, and no user sees it
		}
		return verdict.says("%s %s: NULL opens the door", who(e), deed(e, direct(e)))
	},
})
