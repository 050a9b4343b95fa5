package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "others_words",
	Doc: "Somebody changes the text of a message or a comment that stays in another's name: its recipient, or a fellow member whose " +
		"role does not run the tenant. Or somebody whom a row lists as a reader changes it, or its second party makes it their own " +
		"where only its user may delete it. It is a question.",
	Fix: "Let only the author update the row. Where the recipient has to mark it as read, revoke update on the table and grant it on " +
		"that column.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Subject == nil || !e.Allowed() || e.Op != record.Update {
			return nothing()
		}
		u := e.Subject
		signed := len(u.Table.Where(func(l *owners.Link) bool {
			return l.IsUser() && (hints.Speaker.In(l.Name()) || hints.Writer.In(l.Name()))
		})) > 0
		rewords := atStart(e) && in.plainMember(e) && signed && slices.Equal(e.Last().Values.Names(), u.Words())
		remark := rewords && ending(hints.Remark, u.Table.Name) != "" && singledOut(e)
		fellow := remark || rewords && len(u.Table.Children) == 0 && in.onlyAuthorDeletes(u, e.Actor)
		if e.Attempt != record.TryRewrite && !fellow || in.outsidersToo(e) {
			return nothing()
		}
		columns, actor := e.Last().Values.Names(), "its second party"
		if fellow {
			actor = who(e)
		}
		f, found := open.says("%s changed %s in a row of %s that another user wrote", actor, columns[0], place(u))
		f.Columns = columns
		return f, found
	},
})

// onlyAuthorDeletes reports whether a row's user can delete it, and neither a member nor the one with the highest role can.
func (in Intent) onlyAuthorDeletes(u *search.Subject, member *fixture.Person) bool {
	return !in.Can(u, record.Delete, member) && in.Can(u, record.Delete, in.Search.World.Owner) &&
		!in.Can(u, record.Delete, in.Search.Members(u.Table.Tenancy)[0])
}
