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
			shown, ends := len(lost) > 0 && (Lapses(one) || 2*len(lost) > len(samples)), Lapses(one)
			if m.Table.Personal { // a profile has many states that say nothing of the tenant
				ends = ends && s.book.About(m.Table.Relation).Names(term)
				shown = shown && ends
			}
			if shown || ends {
				s.lapses[m] = append(s.lapses[m], lapse{one, shown})
			}
		}
	}
	return s.lapses[m]
}

// formerOfficers puts a person's rows that some code looks up, of those that pass a test, in each state whose name says that they
// have ended and that the code ignores.
func (s *Search) formerOfficers(clues *refs.Clues, person *fixture.Person, counts func(*owners.Table) bool) []standing {
	var all []standing
	for _, read := range clues.Reads {
		row := s.World.Has(s.model.Of(read), person)
		if row == nil || !counts(row.Table) {
			continue
		}
		for _, column := range free(row.Table) {
			term := refs.Col(read, column.Name)
			for _, value := range s.otherValues(row, column, s.constants(term)) {
				one := setting(row, column.Name, value)
				if Lapses(one) && !clues.Names(term) {
					how := "whose row has " + State{one}.String()
					all = append(all, standing{attempt: record.TryAsFormerMember, how: how, actor: person, own: State{one}})
				}
			}
		}
	}
	return all
}

// formers lists those whose claim to a subject's row has ended, other than the members of a membership: an officer, a friend,
// and the owner once the row from which the hook takes their tenant has lapsed.
func (s *Search) formers(u *Subject, op record.Op) []standing {
	clues := s.Deciding(u, op, s.World.Stranger.DatabaseRole())
	all := s.formerOfficers(clues, s.World.Stranger, func(t *owners.Table) bool { return t.Bestows })
	if u.Table.By == owners.Tenant && u.Table.Owner != nil && slices.ContainsFunc(clues.Terms, s.mintedClaim) {
		seats := func(t *owners.Table) bool { return t.Membership == nil && len(t.Where((*owners.Link).IsParent)) > 0 }
		all = append(all, s.formerOfficers(s.book.Function(s.World.Hook()), s.World.Owner, seats)...)
	}
	return append(all, s.formerTies(clues, u)...)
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
			if between = between.With(s.naming(l, s.World.Owner)); l.Name() == term.Name {
				between = between.With(s.naming(l, s.World.Stranger))
			}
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
