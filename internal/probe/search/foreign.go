package search

import (
	"fmt"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/record"
)

// searchForeign says which outsiders may read a foreign table. Only its grants decide that, and a request would leave the database,
// so none is sent.
func (s *Search) searchForeign(found *Found, table *catalog.Relation) {
	way := &Way{Object: table.Object(), View: table, Clues: s.book.Relation(table), Served: true}
	for _, actor := range []*fixture.Person{s.World.Stranger, s.World.Anon} {
		t := s.call(way, actor, setup{})
		e := &Effect{Trial: t, Result: act.Result{Path: t.Paths[0]}, Outcome: record.Denied}
		if e.Detail = "role " + actor.DatabaseRole() + lacksPrivilege; way.open(actor) {
			e.Outcome, e.Detail = record.Allowed, "its grants allow it, and no policy can apply to a foreign table"
			e.Attested = fmt.Sprintf("select has_any_column_privilege(%s, %s, 'select') as reproduced",
				fixture.Quote(actor.DatabaseRole()), fixture.Quote(table.SQL))
		}
		found.add(e)
	}
}
