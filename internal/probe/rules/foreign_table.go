package rules

import (
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/search"
)

var _ = rule(Rule{
	ID: "foreign_table",
	Doc: "The API serves a foreign table, such as a wrapper's table of a payment service's customers, and an outsider may select from it. " +
		"Row level security cannot be enabled on one, so it is a leak.",
	Fix: "Revoke the API roles' privileges on it, or move it to a schema that the API does not serve.",
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if e.Way == nil || e.Way.View == nil || e.Way.View.Kind != catalog.ForeignTable || !e.Allowed() {
			return nothing()
		}
		return leak.says("%s may read every row of %s", who(e), e.Object())
	},
})
