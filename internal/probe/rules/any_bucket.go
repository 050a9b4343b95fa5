package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "any_bucket",
	Doc: "A user uploads to a bucket through a policy that names no bucket, although that bucket has policies of its own which keep " +
		"them from reading the file. It is a question.",
	Fix:   "Test bucket_id in each policy on storage.objects.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		uploads := atStart(e) && e.Bucket() != "" && e.Op == record.Insert && e.Actor.Actor == record.Owner
		if !uploads || in.outsidersToo(e) || in.Seen(e.Subject, e.Actor) {
			return nothing()
		}
		u, role := e.Subject, e.Actor.DatabaseRole()
		namesBucket := func(p *catalog.Policy) bool { return in.book.Policy(p).Names(refs.Col(u.Relation, "bucket_id")) }
		if slices.ContainsFunc(u.Permissive(e.Op, role), namesBucket) || !slices.ContainsFunc(u.Permissive(record.Select, role), namesBucket) {
			return nothing()
		}
		return open.says("a user added a file to %s, which is for others to read", place(u))
	},
})
