package rules

import (
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "impersonate",
	Doc: "A stranger writes a row that names another user as its author. It is a leak. When the row stays inside the " +
		"stranger's own tenant, it is a question for a message, a comment or a vote, and advice for anything else. It is a question " +
		"too when they may do so only by changing a message of their own.",
	Fix: "Add author = auth.uid() to WITH CHECK, on insert and on update.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Attempt != record.TryImpersonate || !e.Allowed() || e.Link == nil {
			return nothing()
		}
		t, name := e.Subject.Table, e.Link.Columns[0]
		governs := func(op record.Op) bool {
			return len(in.Search.Deciding(e.Subject, op, e.Actor.DatabaseRole()).Against(refs.Col(t.Relation, name), refs.Me)) > 0
		}
		alone := len(t.Where((*owners.Link).IsUser)) == 1 && !hints.Gift.In(t.Name) && (governs(record.Update) || governs(record.Delete))
		stands := alone && (e.Link == t.Owner || inUniqueIndex(t, name))
		// Among several members, the one user that a message names is who said it.
		spoke := len(t.Where((*owners.Link).IsUser)) == 1 && t.Tenancy != nil && t.Membership == nil && hints.Remark.In(t.Name)
		if !hints.Author.In(name) && t.Owner != nil && !stands && !spoke {
			return nothing()
		}
		// Under a policy for all commands, a row with an author may be a page that members share.
		verdict, says := advice, spoke || hints.Speaker.In(name) || hints.Writer.In(name) && (singledOut(e) || hints.Remark.In(t.Name))
		once := alone && inUniqueIndex(t, name)
		if e.Op == record.Update { // the policies tie a row to its author, and forget to when it is changed
			if !says || !governs(record.Insert) || !governs(record.Update) {
				return nothing()
			}
			return open.says("a stranger put another user's name in %s of a row of %s that they wrote", e.Link.Name(), place(e.Subject))
		} else if t.By == owners.User && (e.Link == t.Owner || len(t.Where((*owners.Link).IsParent)) == 0) {
			verdict = leak
		} else if (once || says && len(e.Subject.Words()) == 1) && !governs(record.Insert) {
			verdict = open
		}
		f, found := verdict.says("a stranger added a row to %s that names another user in %s", place(e.Subject), e.Link.Name())
		f.Columns = e.Link.Columns
		return f, found
	},
})
