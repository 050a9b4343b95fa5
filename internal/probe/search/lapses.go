package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// lapse is a state of a member's own row in which they may be no member any more, or not yet.
type lapse struct {
	Setting
	shown bool // it takes most of their access away
}

// of gives the standing of the member whose row has lapsed.
func (l lapse) of(member *fixture.Person) standing {
	return standing{attempt: record.TryAsFormerMember, how: "whose membership has " + l.Condition(), actor: member, own: State{l.Setting}}
}

// lapsed lists the lapses of a membership's highest fellow member: those that a name tells, and those that the policies show.
func (s *Search) lapsed(ctx context.Context, m *owners.Membership) []lapse {
	members := s.Members(m)
	if _, done := s.lapses[m]; done || len(members) == 0 {
		return s.lapses[m]
	}
	row := s.World.Has(m.Table, members[0])
	var samples []*Subject
	for _, u := range s.Subjects {
		if len(samples) < maxEdits && u.Row != nil && u.Table.Tenancy == m && s.Cell(ctx, u, record.Select, members[0], nil).Allowed() {
			samples = append(samples, u)
		}
	}
	s.lapses[m] = nil
	for _, column := range free(m.Table) {
		term := refs.Col(m.Table.Relation, column.Name)
		var values []fixture.Value
		s.World.Afresh(sharedLane, func() {
			values = append(s.otherValues(row, column, s.constants(term)), row.Values[column.Name])
		})
		for _, value := range values {
			one := setting(row, column.Name, value)
			if value.SQL == "" || column.Name == m.Role || !Lapses(one) && !s.book.About(m.Table.Relation).Names(term) {
				continue
			}
			one, possible := s.possible(ctx, one)
			if !possible {
				continue
			}
			lost := slices.DeleteFunc(slices.Clone(samples), func(u *Subject) bool {
				return s.Try(ctx, standing{own: State{one}}.apply(s.read(u, members[0]))).Allowed()
			})
			if shown := len(lost) > 0 && (Lapses(one) || 2*len(lost) > len(samples)); shown && (!m.Table.Personal || Lapses(one)) || Lapses(one) && !m.Table.Personal {
				s.lapses[m] = append(s.lapses[m], lapse{one, shown})
			}
		}
	}
	return s.lapses[m]
}

// formerOfficers gives the stranger a row in each list of officers that some code looks up, in a state whose name says that it has ended.
func (s *Search) formerOfficers(clues *refs.Clues) []standing {
	var all []standing
	for _, read := range clues.Reads {
		row := s.World.Has(s.model.Of(read), s.World.Stranger)
		if row == nil || !row.Table.Bestows {
			continue
		}
		for _, column := range free(row.Table) {
			term := refs.Col(read, column.Name)
			for _, value := range s.otherValues(row, column, s.constants(term)) {
				one := setting(row, column.Name, value)
				if Lapses(one) && !clues.Names(term) {
					how := "whose row has " + State{one}.String()
					all = append(all, standing{attempt: record.TryAsFormerMember, how: how, actor: s.World.Stranger, own: State{one}})
				}
			}
		}
	}
	return all
}

// formerTies puts the stranger and the owner in each row that ties two users and that some code looks up, in a state whose name says
// that the tie has ended.
func (s *Search) formerTies(clues *refs.Clues, u *Subject) (all []standing) {
	for _, term := range clues.Compared(refs.Term{Kind: refs.Me}, refs.Column) {
		t := s.model.Of(term.Relation)
		row := s.World.Has(t, s.World.Owner)
		if row == nil || u.Table.Personal || len(t.Children) > 0 || len(t.Links) != 2 || len(t.Where((*owners.Link).IsUser)) != 2 {
			continue
		}
		between := fixture.Values{}
		for _, l := range t.Links {
			between = between.With(s.naming(l, map[bool]*fixture.Person{true: s.World.Stranger, false: s.World.Owner}[l.Name() == term.Name]))
		}
		for _, column := range free(t) {
			for _, value := range s.otherValues(row, column, s.constants(refs.Col(t.Relation, column.Name))) {
				if one := setting(row, column.Name, value); Lapses(one) && !hints.Waiting.In(value.Text) {
					one.Values = one.Values.With(between)
					how := "whose tie to the row's user has " + State{one}.String()
					all = append(all, standing{attempt: record.TryAsFormerMember, how: how, actor: s.World.Stranger, own: State{one}})
				}
			}
		}
	}
	return all
}

// Lapses reports whether the names in a setting say that a membership has ended, or has not begun.
func Lapses(one Setting) bool {
	name, value := one.Column, one.Value()
	switch one.Row.Table.Column(name).Type.Category {
	case "B":
		return hints.Live.Only(name) && value.Text == "false" || hints.Ended.Only(name) && value.Text == "true"
	case "D":
		return (hints.Ended.Only(name) || hints.Expiry.Only(name)) && value.SQL == lastYear.SQL
	}
	return hints.Ended.In(value.Text) || hints.Waiting.In(value.Text)
}
