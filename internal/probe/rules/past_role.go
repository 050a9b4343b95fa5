package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "past_role",
	Doc: "A view or a function lets a member do what the table keeps for a higher role: read whole rows, delete them, change the " +
		"tenant or invite to it. Or it lets them read, reword or delete a row that the table keeps for its own user. It is a question.",
	Fix:   "Make the same test of the role in the view or function as in the table's policy, or let it run with the caller's rights.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Way == nil || !e.Plain() || e.Actor.Actor != record.Member || !in.capability(e).Fails() {
			return nothing()
		}
		verdict, t := in.worst(e, func(e *search.Effect, t *search.Touch) Verdict {
			u, m := t.Subject, t.Subject.Table.Tenancy
			unknown := t.Side == search.Theirs && !t.Known && !t.Indirect
			others := unknown && (!t.Names || t.Op == record.Insert)
			content := m != nil && u.Table.Membership == nil && !u.Table.Personal
			if !content || !others || in.Can(u, t.Op, e.Actor) {
				return none
			}
			members, low := in.Search.Members(m), in.Search.Low(m, e.Actor)
			forTop := len(members) > 0 && in.Can(u, t.Op, members[0])
			gated := !e.Way.TestsState(u.Table) && e.Way.Clues.AsksWho() // by the caller, and not by the row's state
			forUser := !forTop && gated && m.Tenant.To != u.Table && t.Op != record.Insert && in.Can(u, t.Op, in.Search.World.Owner)
			if forTop && low && weighty(t) || forUser && (low || len(members) == 1) && (weighty(t) || reworded(t)) {
				return open
			}
			return none
		})
		if t == nil {
			return nothing()
		}
		return verdict.on(e, t, "%s %s, which the table keeps for others", who(e), deed(e, t))
	},
})

// weighty reports whether a touch is more than what a function is commonly there to let any member do.
func weighty(t *search.Touch) bool {
	table := t.Subject.Table
	switch t.Op {
	case record.Select:
		left := func(name string) bool {
			return table.LinkOn(name) == nil && len(t.Row.Values.Only(name).Marks()) > 0 && !slices.Contains(t.Columns, name)
		}
		return t.Manner == search.Shown && !t.OnlyKeys() && !slices.ContainsFunc(t.Row.Values.Names(), left)
	case record.Update:
		binned := slices.ContainsFunc(t.Columns, func(name string) bool { return hints.Ended.Only(name) && t.New[name] != "" })
		return binned || table.Tenancy.Tenant.To == table && len(t.Follows) > 0
	}
	return t.Op == record.Delete || hints.Invitation.In(table.Name) && !hints.Plea.In(table.Name)
}
