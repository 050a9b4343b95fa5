package rules

import (
	"fmt"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "public_bucket",
	Doc: "Anybody who has a file's address can download it from a public bucket, whatever the policies say. It is a question when " +
		"a select policy shows that the files were meant for their users alone, when the bucket is named for dealings " +
		"or for a table that strangers cannot read, or when only such tables list files.",
	Fix:   "Make the bucket private, and hand out signed URLs.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		public := e.Bucket() != "" && e.Subject.Bucket.Public && !e.Subject.Bucket.Assumed
		if !public || e.Attempt != record.TryRead || e.Actor.Actor != record.Anon {
			return nothing()
		}
		u, verdict := e.Subject, advice
		guarded := !in.Seen(u, in.Search.World.Stranger) && len(u.Permissive(record.Select, catalog.Authenticated)) > 0
		kept := guarded || in.keepsPrivate(u.Bucket.ID) || in.attachesPrivately()
		switch word := hints.PublicFile.Word(u.Bucket.ID); {
		case hints.Dealing.In(u.Bucket.ID), hints.Private.In(u.Bucket.ID), hints.Contact.In(u.Bucket.ID) && kept, kept && word == "":
			verdict = open
		case !e.Bypassed: // a policy says the same
			return nothing()
		case word != "":
			verdict = excused(word)
		}
		f, found := verdict.says("bucket %q is public, so anybody with a file's address can download it", u.Bucket.ID)
		f.Cause = fmt.Sprintf("bucket %q is public", u.Bucket.ID)
		return f, found
	},
})

// keepsPrivate reports whether a table of some name holds users' rows that strangers cannot read in any state.
func (in Intent) keepsPrivate(name string) bool {
	return slices.ContainsFunc(in.model.Tables, func(t *owners.Table) bool {
		alike := hints.English(name) != "" && hints.English(t.Name) == hints.English(name)
		return alike && t.By != owners.Nobody && !t.Personal && !in.shareable(t)
	})
}

// attachesPrivately reports whether users' rows hold the addresses of files, and strangers can read none of those rows.
func (in Intent) attachesPrivately() bool {
	holders := slices.DeleteFunc(slices.Clone(in.model.Tables), func(t *owners.Table) bool {
		holds := func(c *catalog.Column) bool { return hints.File.In(c.Name) && !hints.PublicFile.In(c.Name) }
		return t.Personal || t.By == owners.Nobody || !slices.ContainsFunc(t.Columns, holds)
	})
	return len(holders) > 0 && !slices.ContainsFunc(holders, in.shareable)
}
