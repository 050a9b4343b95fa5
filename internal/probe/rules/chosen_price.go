package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "chosen_price",
	Doc: "A user adds an order or a purchase for something that has a price which they cannot change, and chooses what it costs: in " +
		"the row, or as the argument of a function that never reads that price. Such a function may also take the amount from " +
		"their balance, for a row of any table. It is a question.",
	Fix: "Take the price from the row of what is bought, in a trigger or a security definer function, and not from the request.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		inserts := atStart(e) && e.Actor.Actor == record.Owner && e.Op == record.Insert
		if !inserts && (e.Way == nil || !writesOwn(e)) {
			return nothing()
		}
		for i, t := range e.Touches {
			table := t.Subject.Table
			if t.Op != record.Insert || t.Indirect || table.Tenancy != nil {
				continue
			}
			bought := hints.Dealing.In(table.Name) && !hints.Ledger.In(table.Name) && !hints.Plea.In(table.Name)
			// A row that only its user ever sees and may rewrite at will is their own record of a deal made elsewhere.
			diary := table.By == owners.User && in.Can(t.Subject, record.Update, in.Search.World.Owner) &&
				in.Can(t.Subject, record.Delete, in.Search.World.Owner) && len(in.book.Relation(table.Relation).Reads) == 0
			listed := in.listPrice(e, &t)
			if diary || listed == "" || in.access(t.Subject).Protected != nil {
				continue
			}
			for _, name := range t.Follows {
				if bought && isAmount(table, table.Column(name)) && (hints.Price.In(name) || hints.Charge.In(name)) {
					f, found := open.on(e, &e.Touches[i], "a user chose %s of their row of %s, whatever %s says",
						name, place(t.Subject), listed)
					f.Columns = []string{name}
					return f, found
				}
			}
			given := slices.ContainsFunc(t.Follows, func(name string) bool { return t.Moved(name) != 0 }) // as a tip or a bid is
			if purse := e.Touch(paysAsTold); purse != nil && !given {
				return open.on(e, &e.Touches[i], "a user chose what %s takes from %s for a row of %s, whatever %s says",
					e.Object(), place(purse.Subject), place(t.Subject), listed)
			}
		}
		return nothing()
	},
})

// paysAsTold reports whether a touch lowers a number of the caller's by an amount that they sent.
func paysAsTold(t search.Touch) bool {
	return t.Side == search.Own && t.Op == record.Update && slices.ContainsFunc(t.Follows, func(name string) bool { return t.Moved(name) < 0 })
}

// listPrice names the price of a row that a new one points at, when a stranger can see and not change it, and the request never read it.
func (in Intent) listPrice(e *search.Effect, t *search.Touch) string {
	table, stranger := t.Subject.Table, in.Search.World.Stranger
	code := refs.Join(in.clues(e), in.book.Triggers(table.Relation))
	for _, l := range table.Where(func(l *owners.Link) bool { return !l.IsUser() && t.New[l.Columns[0]] != "" && in.shareable(l.To) }) {
		noPrice := func(c *catalog.Column) bool { return !isAmount(l.To, c) || !hints.Price.In(c.Name) }
		prices := slices.DeleteFunc(slices.Clone(l.To.Columns), noPrice)
		read := slices.ContainsFunc(prices, func(c *catalog.Column) bool { return code.Names(refs.Col(l.To.Relation, c.Name)) })
		if len(prices) > 0 && !read && !in.Can(in.Search.Of(l.To.Relation)[0], record.Update, stranger) {
			return l.To.Object() + "." + prices[0].Name
		}
	}
	return ""
}
