package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "looser_files",
	Doc: "A member with a low role reads or deletes a tenant's file, and cannot do the same to the row that lists it in the table " +
		"which the bucket is named for. It is a question.",
	Fix:   "Make the same test of the role in the policy on storage.objects as in the table's.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !atStart(e) || e.Bucket() == "" || e.Bypassed || e.Op == record.Insert || e.Op == record.Update {
			return nothing()
		} else if !in.Search.Low(e.Subject.Tenancy, e.Actor) || in.outsidersToo(e) {
			return nothing()
		}
		for _, u := range in.Search.Subjects {
			lists := slices.ContainsFunc(u.Table.Columns, func(c *catalog.Column) bool { return hints.File.In(c.Name) })
			bucket, table := hints.English(e.Bucket()), hints.English(u.Table.Name)
			alike := bucket != "" && table != "" && (strings.HasSuffix(bucket, table) || strings.HasSuffix(table, bucket))
			if lists && alike && u.Table.Tenancy == e.Subject.Tenancy && in.keptForTop(u, e.Op, e.Actor) {
				return open.says("%s %s, which %s keeps for a higher role", who(e), deed(e, direct(e)), place(u))
			}
		}
		return nothing()
	},
})
