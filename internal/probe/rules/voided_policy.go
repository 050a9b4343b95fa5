package rules

import "github.com/pgassay/pgassay/internal/probe/search"

var _ = rule(Rule{
	ID: "voided_policy",
	Doc: "A policy limits a write to some roles, authors or states, or a read to the row's user and some roles. It decides nothing: " +
		"policies add up, and another lets through all that it does and more. It is a question.",
	Fix:   "Make the broader policy one for select alone, or drop the one that is not meant.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Voids == nil || e.Actor.Actor.Outsider() || in.outsidersToo(e) {
			return nothing()
		}
		return open.says("%s %s, which policy %q is written to refuse", who(e), deed(e, direct(e)), e.Voids.Name)
	},
})
