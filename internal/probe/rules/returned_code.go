package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "returned_code",
	Doc: "A function stores a one-time code or a token for any address that a visitor names, and gives it to that visitor. The code " +
		"then proves nothing about who reads that address. It is a question.",
	Fix:   "Revoke execute from public, anon and authenticated, and have your server call it and send the code.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !outsiderCalls(e) || e.Actor.Actor != record.Anon || !e.Allowed() {
			return nothing()
		}
		for i, t := range e.Touches {
			table := t.Subject.Table
			addressed := slices.ContainsFunc(t.Follows, hints.Contact.In) || t.Side == search.Theirs
			proof := func(name string) bool {
				named := hints.IsSecret(name) && !hints.Link.In(name) && !slices.Contains(t.Follows, name)
				fresh := len(t.New[name]) >= minCode && t.New[name] != t.Old[name]
				return named && fresh && strings.Contains(e.Told(), t.New[name])
			}
			at := slices.IndexFunc(t.Columns, proof)
			if t.Op == record.Select || !addressed || at < 0 || !expires(table) && !hints.Credential.In(table.Name+"_"+t.Columns[at]) {
				continue
			}
			f, found := open.on(e, &e.Touches[i], "%s called %s, which stored a new %s in %s and gave it to them",
				who(e), e.Object(), t.Columns[at], place(t.Subject))
			f.Columns = []string{t.Columns[at]}
			return f, found
		}
		return nothing()
	},
})

// minCode is the length of the shortest value that is taken for a code.
const minCode = 4

// expires reports whether a table's rows are good only for a time, as a sign-in code is and a booking's reference is not.
func expires(t *owners.Table) bool {
	return !hints.Dealing.In(t.Name) && slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return hints.Expiry.In(c.Name) })
}
