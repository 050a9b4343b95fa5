package rules

import (
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "broken_seal",
	Doc: "A trigger keeps rows from changing in some state, as when an invoice is issued. Their user can still add one there, or " +
		"change one in the request that moves it to another such state. It is a question.",
	Fix: "Have the trigger fire on insert too, and compare the other columns when it lets the state change.",
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if e.Attempt != record.TryUnseal {
			return nothing()
		}
		return open.says("%s %s, although a trigger refuses a plain change then", who(e), deed(e, direct(e)))
	},
})
