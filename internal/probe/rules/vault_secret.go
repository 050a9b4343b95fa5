package rules

import "github.com/pgassay/pgassay/internal/probe/search"

var _ = rule(Rule{
	ID:  "vault_secret",
	Doc: "A view or a function gives an outsider a secret of the Vault. It is a leak.",
	Fix: "Revoke it from public, anon and authenticated, and read secrets with the service role.",
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if e.Store != search.Vault {
			return nothing()
		}
		return leak.says("%s read %s through %s", who(e), e.Store, e.Object())
	},
})
