package rules

import "github.com/pgassay/pgassay/internal/probe/search"

var _ = rule(Rule{
	ID: "tampering",
	Doc: "An outsider calls a function that drops a table with row level security or changes what protects it, changes the database's " +
		"roles, opens a private bucket, overwrites a secret of the Vault, or schedules SQL of their own. It is a leak.",
	Fix: "Revoke the function from public, anon and authenticated, and call it with the service role.",
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if e.Tampering == nil {
			return nothing()
		}
		return leak.says("%s changed %s through %s", who(e), e.Tampering.What, e.Object())
	},
})
