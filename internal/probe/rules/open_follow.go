package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID:  "open_follow",
	Doc: "A stranger follows a user, who is not asked, and then reads what that user shows to followers. It is taken as meant.",
	Fix: "Nothing, if anybody may follow. Otherwise add a state that only the followed user can set, and test it.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		_, gained := in.gained(e)
		if gained == nil || !in.follows(e) {
			return nothing()
		}
		return excused(hints.Follow.Word(direct(e).Subject.Table.Name)).steps(e, gained, step(e))
	},
})

// follows reports whether a step is no more than to follow somebody, and gains no more than a read.
func (in Intent) follows(e *search.Effect) bool {
	t := direct(e)
	if t == nil || e.Way == nil && e.Link == nil || !hints.Follow.In(t.Subject.Table.Name) {
		return false
	}
	if e.Way != nil && (in.picksGain(e) || in.skipsConsent(e, t) || hints.Power.In(e.Way.Object)) {
		return false
	}
	return e.Then.Op == record.Select && len(e.Chosen) <= 1 && len(e.Then.Moves) == len(e.Moves)+1
}

// skipsConsent reports whether a function that looks at nothing else makes a follower in the state that the gain asks for.
func (in Intent) skipsConsent(e *search.Effect, t *search.Touch) bool {
	table := t.Subject.Table
	state := func(term refs.Term) bool { return term.Relation == table.Relation && !table.LinkOrKey(term.Name) }
	asks := func(term refs.Term) bool { return term.Kind == refs.Column && term.Relation != table.Relation }
	return slices.ContainsFunc(in.clues(e.Then).Tested, state) && !slices.ContainsFunc(e.Way.Clues.Terms, asks)
}
