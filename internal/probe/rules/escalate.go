package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "escalate",
	Doc: "Somebody writes a row of their own that the rules go by, such as their role or a friendship, and then reaches what they " +
		"were refused. It is a leak. A look at the profile of somebody whom they address is advice.",
	Fix: "Keep users from writing the columns that policies trust: revoke update and insert on the table and grant them on the " +
		"other columns, or test those columns in WITH CHECK.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		own := writesOwn(e) || slices.Contains([]record.Attempt{record.TryTie, record.TryImpersonate, record.TrySeize}, e.Attempt)
		verdict, gained := in.gained(e)
		if !own || gained == nil || in.follows(e) {
			return nothing()
		}
		addressed := func(t search.Touch) bool { return t.Op == record.Insert && addresses(t, in) }
		states := slices.DeleteFunc(e.Chosen.Names(), func(name string) bool { return e.Subject.Table.LinkOn(name) != nil })
		atOnce := e.Then.First == nil || len(e.Then.First.Moves) == len(e.Moves)
		onlyLink, onlyState := e.Link != nil && len(states) == 0 && atOnce, e.Link == nil && len(states) == 1
		switch {
		case e.Actor.Actor == record.Member && (e.Attempt == record.TrySeize || !in.Search.Low(e.Subject.Table.Tenancy, e.Actor)):
			verdict = verdict.atMost(advice)
		case onlyLink && e.Then.Introduces() && (e.Link != e.Subject.Table.Owner || hints.Author.In(e.Link.Name())):
			verdict = verdict.atMost(advice)
		case e.Way != nil && e.Then.Introduces() && slices.ContainsFunc(e.Touches, addressed):
			verdict = verdict.atMost(advice)
		case e.Link != nil && e.Subject.Table.Membership != nil && e.Link == e.Subject.Table.Membership.Member:
			verdict = verdict.atMost(open) // to add a member is meant, and what their tenant then sees of them may be
		case gained.Side == search.Unowned && (gained.Op == record.Select || gained.Op == record.Insert):
			if verdict = paywall(e); e.Then.Way != nil { // a function may only filter by it
				verdict = verdict.atMost(in.harm(e.Then, gained))
			}
		case onlyState && gained.Op == record.Select && e.Then.Introduces() && hints.Declared.In(states[0]):
			verdict = excused(hints.Declared.Word(states[0]))
		}
		f, found := verdict.steps(e, gained, step(e))
		if f.At = e.Then.First; f.At == nil || f.At.Way != nil { // a first step that leads nowhere by itself may be meant
			f.At = e
		}
		f.Columns = f.At.Chosen.Names()
		if namesFile(e) { // users have to write paths, so it is the bucket's fault
			f.At, f.Columns = e.Then, nil
			f.Remedy = "Have the storage policy check that the file lies in the folder of the row's user, or test the path in WITH CHECK."
		}
		return f, found
	},
})

// gained gives the gravest of what a step led to.
func (in Intent) gained(e *search.Effect) (Verdict, *search.Touch) {
	if e.Then == nil {
		return none, nil
	}
	verdict, t := in.worst(e.Then, in.harm)
	if in.picksGain(e) { // no token allows that
		return verdict, t
	}
	return verdict.atMost(in.capability(e)), t
}

// picksGain reports whether a step chose a value that the code behind its gain goes by, other than a key or a token.
func (in Intent) picksGain(e *search.Effect) bool {
	return e.Touch(func(t search.Touch) bool {
		table := t.Subject.Table
		return slices.ContainsFunc(t.Follows, func(name string) bool {
			presented := slices.ContainsFunc(e.Presented, func(c search.Cell) bool { return c.Row.Values[c.Column].Text == t.New[name] })
			return !table.LinkOrKey(name) && !presented && in.clues(e.Then).Names(refs.Col(table.Relation, name))
		})
	}) != nil
}

// addresses reports whether a row of the actor's names the owner, as when they add them to a tenant of their own.
func addresses(t search.Touch, in Intent) bool {
	for l, person := range t.Points {
		if l.IsUser() && person == in.Search.World.Owner {
			return true
		}
	}
	return false
}

// paywall judges a step that opens what is nobody's, such as lessons. It is a fault when the step claims a privilege,
// and not when it says something of the user or is a use of the app.
func paywall(e *search.Effect) Verdict {
	verdict := none
	for _, t := range e.Touches {
		table := t.Subject.Table
		for _, name := range chosenIn(e, &t) {
			chosen := e.Way != nil || e.Chosen[name].SQL != ""
			switch {
			case t.Indirect:
			case hints.Power.In(table.Name) || table.Bestows && hints.Office.In(table.Name), chosen && hints.Power.In(name):
				return leak
			case chosen && table.Personal && table.LinkOn(name) == nil && hints.Declared.In(name):
				verdict = excused(hints.Declared.Word(name))
			case chosen && table.Personal && table.LinkOn(name) == nil:
				return leak
			}
		}
	}
	return verdict
}

// namesFile reports whether a step wrote the path of the file that it led to.
func namesFile(e *search.Effect) bool {
	if e.Then.Bucket() == "" || e.Link != nil {
		return false
	}
	path := e.Then.Subject.Row.Values["name"].Text
	return slices.ContainsFunc(e.Chosen.Names(), func(name string) bool { return e.Chosen[name].Text == path })
}
