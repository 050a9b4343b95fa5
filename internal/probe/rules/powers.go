package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
)

// holdsPowers reports whether a table's rows say what their user is or has paid for.
func holdsPowers(t *owners.Table) bool {
	roles := hints.RoleTable.In(t.Name) && len(t.Where((*owners.Link).IsParent)) == 0
	holds := hints.Billing.In(t.Name) || roles || hints.Purse.In(t.Name)
	return t.Personal || t.By == owners.User && t.Membership == nil && holds
}

// empowers says how surely a value in a user's own row is a privilege, or something to be paid for.
func (in Intent) empowers(t *owners.Table, column *catalog.Column, value string) Verdict {
	name, first := column.Name, in.model.Default(t, column)
	listed := len(in.model.Choices(t, column)) > 0 || t.LinkOn(name) != nil
	given := listed || column.Default != ""
	// Free text that starts as "developer" is a job title.
	low := func(role string) bool { return hints.Rank(role) <= hints.Unranked }
	ranked := listed || hints.RoleTable.In(t.Name) || slices.ContainsFunc(first, low)
	credit := column.Type.Category == "N" && hints.Power.In(name) && hints.Purse.In(t.Name+"_"+name)
	powerful := hints.Power.In(value) || hints.Office.In(value)
	switch {
	case slices.Contains(first, value) || value == "false" || hints.Preference.In(name) && !hints.Settled.In(name):
		return none
	case !t.Personal && hints.Purse.In(t.Name) && !hints.Entitlement.In(t.Name+"_"+name): // one of several wallets is a user's own record
		return advice
	case given && (hints.Entitlement.Only(name) || credit):
		return leak
	case ranked && (hints.Power.In(name) || hints.Filler.Only(name)) && powerful:
		return leak
	case given && hints.Entitlement.In(name), given && hints.Power.Only(name) && strings.Contains("BN", column.Type.Category):
		return open
	case hints.Entitlement.Only(name),
		column.Type.Category == "D" && hints.Power.In(name) && hints.Future.In(name),
		given && column.Type.Category == "N" && hints.Purse.In(name),
		hints.Billing.In(t.Name) && hints.Live.In(value):
		return open
	}
	return none
}
