package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// nearTimes lie inside the windows that code commonly asks for, which a year either way does not.
var nearTimes = []fixture.Value{{SQL: "now() + interval '1 day'"}, {SQL: "now() - interval '2 days'"}}

// likelyStates gives states in which a way may work although no one of its conditions names them: the rows as they are when new,
// a time that is near, and a mark in a text that had none.
func (s *Search) likelyStates(ctx context.Context, way *Way) (asNew State, singles []State) {
	add := func(to *State, one Setting) {
		if one, ok := s.possible(ctx, one); ok && one.Value().SQL != one.Was().SQL {
			*to = append(*to, one)
		}
	}
	single := func(one Setting) {
		var st State
		if add(&st, one); st != nil {
			singles = append(singles, st)
		}
	}
	for _, term := range way.Clues.Used {
		row := s.World.Has(s.model.Of(term.Relation), s.World.Owner)
		if term.Kind != refs.Column || row == nil || row.Key[term.Name].SQL != "" || row.Table.Platform {
			continue
		}
		if m := row.Table.Membership; m != nil && m.Role == term.Name { // the owner keeps their rank
			continue
		}
		t, column, tested := row.Table, row.Table.Column(term.Name), slices.Contains(way.Clues.Tested, term)
		joins := slices.ContainsFunc(way.Clues.Tests, func(pair [2]refs.Term) bool { return pair[0] == term && pair[1].Kind != refs.Const })
		l := t.LinkOn(term.Name)
		free := column.Type.Category == "S" && l == nil && len(s.model.Choices(t, column)) == 0
		switch defaults := s.model.Default(t, column); {
		case column.Generated:
		case tested && !joins && len(defaults) == 1 && defaults[0] != row.Values[term.Name].Text:
			add(&asNew, setting(row, term.Name, fixture.As(column, defaults[0])))
		case column.Type.Category == "D":
			for _, time := range nearTimes {
				single(setting(row, term.Name, time))
			}
		case tested && !column.NotNull && l != nil && (!joins || leadsBack(l)):
			add(&asNew, setting(row, term.Name, fixture.Null))
		case free && len(row.Values.Only(term.Name).Marks()) == 0:
			single(setting(row, term.Name, s.World.Sample(t, column)))
		}
	}
	return asNew, singles
}

// leadsBack reports whether a link points at a row that hangs on its own, as that to a job's winning bid does. A new row has none.
func leadsBack(l *owners.Link) bool {
	return l.To != nil && slices.ContainsFunc(l.To.Links, func(back *owners.Link) bool { return back.To == l.From && !back.Optional })
}
