package rules

import (
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "common_role",
	Doc: "A policy or a function asks only for a role, a plan or a flag, and so opens every user's rows to all who have it. Another " +
		"policy limits them to their own rows or tenant, or its name says that ordinary users have it. It is a question.",
	Fix:   "Test the row's user or tenant in the same policy. A policy that only adds a condition to the others must be restrictive.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Attempt != record.TryAsQualified {
			return nothing()
		}
		if e.Way != nil {
			verdict, t := in.worst(e, func(e *search.Effect, t *search.Touch) Verdict {
				// What users pay to see is often other users, or what they offer.
				sold := t.Op == record.Select && (t.Subject.Table.Personal || hints.Offer.In(t.Subject.Table.Name) || len(e.State) > 0)
				if t.Side != search.Theirs || sold || in.harm(e, t) != leak {
					return none
				}
				return open
			})
			return verdict.shownBy(e, t)
		}
		return open.shownBy(e, direct(e))
	},
})
