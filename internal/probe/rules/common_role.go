package rules

import (
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "common_role",
	Doc: "A policy asks only for a role, a plan or a flag, and so opens every user's rows to all who have it. Another policy limits " +
		"them to their own rows or tenant, or its name says that ordinary users have it. It is a question.",
	Fix:   "Test the row's user or tenant in the same policy. A policy that only adds a condition to the others must be restrictive.",
	Guess: true,
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if e.Attempt != record.TryAsQualified {
			return nothing()
		}
		return open.shownBy(e, direct(e))
	},
})
