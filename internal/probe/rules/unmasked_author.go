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
	ID:    "unmasked_author",
	Doc:   "A row has a flag that says it is anonymous, and outsiders read from the table whose it is. It is a question.",
	Fix:   "Let only its user read the table, and show it to others through a view that leaves the user out where the flag is set.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !intrusion(e, record.Select) || e.How != "" || in.readVerdict(e).Fails() {
			return nothing()
		}
		table, t := e.Subject.Table, direct(e)
		flag := slices.IndexFunc(table.Columns, func(c *catalog.Column) bool { return c.Type.Category == "B" && hints.Anonymous.Only(c.Name) })
		authors := table.Where(func(l *owners.Link) bool { return search.Authors(l) && slices.Contains(t.Columns, l.Columns[0]) })
		if flag < 0 || len(authors) == 0 || table.Personal || in.clues(e).Names(refs.Col(table.Relation, table.Columns[flag].Name)) {
			return nothing()
		}
		// A check may take the author out, and the flag of a poll is about those who answer it.
		checked := slices.ContainsFunc(table.Checks, func(c *catalog.Check) bool { return slices.Contains(c.Columns, table.Columns[flag].Name) })
		answered := slices.ContainsFunc(table.Children, func(l *owners.Link) bool {
			return hints.Inbox.In(l.From.Name) || hints.Counter.Word(l.From.Name) == "vote"
		})
		if checked || answered {
			return nothing()
		}
		f, found := open.says("%s %s with its %s, whatever %s says", who(e), deed(e, t), authors[0].Name(), table.Columns[flag].Name)
		f.Columns = authors[0].Columns
		return f, found
	},
})
