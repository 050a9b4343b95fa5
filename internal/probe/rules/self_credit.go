package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "self_credit",
	Doc: "A user adds an entry of any amount to a table that is named for credits or coins, and that a view or a function adds up. " +
		"They cannot change or delete it, so it is no record that they keep for themselves. It is a question.",
	Fix: "Add entries only in a security definer function or on your server, or let the insert policy take none that raise the sum.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !atStart(e) || e.Op != record.Insert || e.Actor.Actor != record.Owner || in.access(e.Subject).Protected != nil {
			return nothing()
		}
		u, t := e.Subject, direct(e)
		ledger := u.Table.By == owners.User && !u.Table.Personal && hints.Purse.In(u.Table.Name) && !hints.Secret.In(u.Table.Name)
		if !ledger || in.Can(u, record.Update, e.Actor) || in.Can(u, record.Delete, e.Actor) {
			return nothing()
		}
		for _, name := range t.Follows {
			term := refs.Col(u.Relation, name)
			if t.Moved(name) > 0 && !in.clues(e).Names(term) && slices.Contains(in.book.All().Summed, term) {
				f, found := open.says("a user added an entry with any %s to %s, which is added up", name, place(u))
				f.Columns = []string{name}
				return f, found
			}
		}
		return nothing()
	},
})
