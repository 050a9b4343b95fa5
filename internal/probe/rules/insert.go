package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "insert",
	Doc: "An outsider adds a row in another user's name or to another tenant, uploads into another's folder, or sends to another's " +
		"topic. It is a leak.",
	Fix: "Give the insert policy a WITH CHECK that compares the row's user with auth.uid(), and its tenant or parent with what the " +
		"caller belongs to.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !intrusion(e, record.Insert) || orphans(e.State) || !in.insertVerdict(e).Fails() {
			return nothing()
		}
		return in.insertVerdict(e).says("%s %s", who(e), deed(e, direct(e)))
	},
})

// insertVerdict says how grave an outsider's insert into a table is.
func (in Intent) insertVerdict(e *search.Effect) Verdict {
	u, t := e.Subject, e.Subject.Table
	forVisitors := len(u.Permissive(record.Insert, catalog.Anon)) > 0
	unsigned := len(t.Where((*owners.Link).IsUser)) == 0
	invited := len(e.State) > 0 && e.State[0].Row.Table.Personal && e.State[0].Row.Table != t // its user has asked for such rows
	switch word := hints.Inbox.Word(t.Name); {
	case u.Bucket != nil && !u.Bucket.Foldered && (u.Bucket.ByOwner || u.Bucket.Public):
		if e.Actor.Actor == record.Anon {
			return open
		}
		return none
	case in.commonTopic(e), u.Bucket != nil && len(fixture.MarksIn(direct(e).New["name"])) == 0:
		return open
	case u.Bucket != nil, u.Topic != "", !u.Relation.RLS, e.How != "", t.Owner == nil && in.forServer(u, record.Insert):
		return leak
	case direct(e).Names && t.Owner != nil: // they signed it, so the fault is in what it points at or joins
		return none
	case t.Owner != nil && direct(e).New[t.Owner.Columns[0]] == "": // it is in nobody's name
		return none
	case t.Owner == nil && e.Actor.Actor == record.Stranger && t.By != owners.Nobody:
		return none
	case t.Owner == nil && word == "" && slices.ContainsFunc(u.Permissive(e.Op, e.Actor.DatabaseRole()), namesService):
		return open
	case t.Owner == nil && word == "" && (len(in.book.Readers(t.Relation)) > 0 || in.curated(u)):
		return open
	case t.Owner == nil:
		return excused(word)
	case word != "" && unsigned && forVisitors && t.By != owners.User:
		return excused(word)
	case word != "" && forVisitors && takesAddress(t):
		return open // visitors leave their own address, so the user in the row may be the one whom they write to
	case unsigned && singledOut(e) && sharing(e.State) != "" && (sentIn(t) || hints.Writable.In(e.State.String())):
		return excused(sharing(e.State))
	case invited && singledOut(e), unsigned && singledOut(e) && (len(e.State) > 0 || in.public(t.Owner.To)):
		return open
	}
	return leak
}

// curated reports whether a table is shown to all and changed only by some users, and is none for remarks, requests or mere tags.
func (in Intent) curated(u *search.Subject) bool {
	incidental := func(c *catalog.Column) bool { return c.Default != "" || u.Table.UniqueOn(c.Name) }
	content := slices.DeleteFunc(slices.Clone(u.Table.Columns), incidental)
	return in.public(u.Table) && in.reserved(u, record.Update) && !sentIn(u.Table) && len(content) > 1
}

// sentIn reports whether a table's name says that its rows come from visitors, as remarks, requests and clicks do.
func sentIn(t *owners.Table) bool {
	return slices.ContainsFunc([]hints.Kind{hints.Remark, hints.Plea, hints.Log, hints.Inbox}, func(k hints.Kind) bool { return k.In(t.Name) })
}

// singledOut reports whether the policies for an effect on a table were written for its operation, and not for all commands.
func singledOut(e *search.Effect) bool {
	forAll := func(p *catalog.Policy) bool { return p.Command == catalog.All }
	return !slices.ContainsFunc(e.Subject.Permissive(e.Op, e.Actor.DatabaseRole()), forAll)
}

// namesService reports whether a policy tests for the service role, which needs none, so that it may be meant for the server alone.
func namesService(p *catalog.Policy) bool { return strings.Contains(p.Using+p.WithCheck, act.Service) }
