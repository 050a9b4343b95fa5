package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "examinee",
	Doc: "Somebody who answers questions that they cannot change reads their solutions, or gives their own answer its marks. It " +
		"is a question, since an app for practice may well show them.",
	Fix:   "Grant select and writes on the other columns only, and mark the answers in a security definer function.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !atStart(e) || !hints.Exam.In(e.Subject.Table.Name) || e.Actor.Actor == record.Anon {
			return nothing()
		}
		u, t := e.Subject, direct(e)
		table, grant := u.Table, u.Relation.Grants[catalog.Authenticated]
		named := func(kind hints.Kind, columns []string) []string {
			return slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return !kind.In(name) || hints.Counter.In(name) })
		}
		answered := slices.ContainsFunc(table.Children, func(l *owners.Link) bool { return len(l.From.Where((*owners.Link).IsUser)) > 0 })
		var columns []string
		var how string
		switch {
		case e.Op == record.Select && (answered || in.Search.Low(table.Tenancy, e.Actor)) && !t.Names && !in.Can(u, record.Update, e.Actor):
			columns, how = named(hints.Solution, t.Columns), "read"
		case e.Op == record.Update && t.Names && in.access(u).Protected == nil && len(table.Triggers) == 0 && in.examined(table):
			columns, how = named(hints.Mark, grant.Update), "can set"
		}
		if len(columns) == 0 {
			return nothing()
		}
		f, found := open.says("%s %s %s in a row of %s", who(e), how, columns[0], place(u))
		f.Columns = columns
		return f, found
	},
})

// examined reports whether a table's read policies let somebody see its rows who runs what they hang on.
func (in Intent) examined(t *owners.Table) bool {
	return t.Tenancy != nil && slices.ContainsFunc(in.book.Relation(t.Relation).Reads, func(read *catalog.Relation) bool {
		above := in.model.Of(read)
		return above != nil && above != t && (above == t.Tenancy.Table || above == t.Tenancy.Tenant.To)
	})
}
