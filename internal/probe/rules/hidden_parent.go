package rules

import (
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "hidden_parent",
	Doc: "A row is hidden from somebody, because it is private or withdrawn, they have no second factor or they belong only to the " +
		"tenant above it. They still read the rows that hang on it, join it, or reach its rows through a function. It is a question.",
	Fix:   "Have the child table's policy look its parent up, so that the parent's policies apply. Make the same test in a function.",
	Guess: true,
	Check: func(e *search.Effect, _ Intent) (Finding, bool) {
		if e.Attempt != record.TryPastParent {
			return nothing()
		}
		if e.Way != nil {
			return open.on(e, &e.Touches[0], "%s %s, which the table refuses them", who(e), deed(e, &e.Touches[0]))
		}
		return open.says("%s %s, although they cannot read its row of %s", who(e), deed(e, direct(e)), e.Link.To.Object())
	},
})
