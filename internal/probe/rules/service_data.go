package rules

import "github.com/pgassay/pgassay/internal/probe/search"

var _ = rule(Rule{
	ID: "service_data",
	Doc: "A view or a function gives an outsider what the server keeps for itself: the commands of scheduled jobs, HTTP requests and " +
		"their responses, or a queue's messages. These commonly hold keys and other users' data, so it is a leak.",
	Fix: "Revoke it from public, anon and authenticated, or have it check that its caller is an administrator.",
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if e.Secret == "" || e.Store == search.Vault {
			return nothing()
		}
		return leak.says("%s read %s through %s", who(e), e.Store, e.Object())
	},
})
