package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "low_member",
	Doc: "A member whose role does not run the tenant deletes it, rewrites the log that triggers keep for it, reads a message " +
		"between two others, or reads a credential that only others can set. It is a question.",
	Fix:   "Test the member's role in that policy. A policy for all commands allows reads and deletes too.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !atStart(e) || !in.Search.Low(e.Subject.Table.Tenancy, e.Actor) || in.outsidersToo(e) {
			return nothing()
		}
		u, t := e.Subject, direct(e)
		secrets := slices.DeleteFunc(slices.Clone(t.Columns), func(name string) bool {
			return ending(hints.Credential, name) == "" || t.Old[name] == ""
		})
		theirs := slices.ContainsFunc(secrets, func(name string) bool { return ending(hints.Secret, name) == "token" }) &&
			in.Can(u, record.Update, in.Search.World.Owner) && !in.Can(u, record.Update, e.Actor) // it signs its user in elsewhere
		switch log := hints.Log.In(u.Table.Name) && !hints.Gift.In(u.Table.Name); {
		case e.Op == record.Delete && u.Table.Tenancy.Tenant.To == u.Table,
			e.Op == record.Select && betweenTwo(u.Table) && !signs(*t, e.Actor),
			(e.Op == record.Delete || e.Op == record.Update) && log && in.triggered(u.Table):
			return open.says("%s %s", who(e), deed(e, t))
		case e.Op == record.Select && len(secrets) > 0 && (in.keptForTop(u, record.Update, e.Actor) || theirs):
			f, found := open.says("%s %s, with its %s", who(e), deed(e, t), strings.Join(secrets, " and "))
			f.Columns = secrets
			return f, found
		}
		return nothing()
	},
})

// plainMember reports whether an effect on a table is that of a member with a low role, or of one among members who are all alike.
func (in Intent) plainMember(e *search.Effect) bool {
	m := e.Subject.Table.Tenancy
	return in.Search.Low(m, e.Actor) || e.Actor.Actor == record.Member && m != nil && m.Role == ""
}

// triggered reports whether the triggers of another table write a table.
func (in Intent) triggered(t *owners.Table) bool {
	return slices.ContainsFunc(in.model.Tables, func(other *owners.Table) bool {
		return other != t && slices.Contains(in.book.Triggers(other.Relation).Writes, t.Relation)
	})
}

// keptForTop reports whether a member cannot do something to a tenant's row, and the member with the highest role can.
func (in Intent) keptForTop(u *search.Subject, op record.Op, member *fixture.Person) bool {
	return !in.Can(u, op, member) && in.Can(u, op, in.Search.Members(u.Table.Tenancy)[0])
}
