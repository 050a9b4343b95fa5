package search

import (
	"context"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// searchViewWrites writes through a view to each table behind it, where the view passes a write on with other rights than the caller's.
func (s *Search) searchViewWrites(ctx context.Context, found *Found, way *Way, actors []*fixture.Person, shown State) {
	view := way.View
	if view.Kind != catalog.View {
		return
	}
	for _, u := range way.Reads {
		for _, op := range Ops[1:] {
			if u.draft == nil || view.Invoker && !view.Intercepts() && u.Served {
				continue
			}
			if op == record.Insert && view.Intercepts() {
				s.searchViewMerges(ctx, found, way, u, actors)
			}
			if op == record.Update && u.theirs != nil && granted(view, s.World.Stranger).Allows(op) {
				s.searchViewGifts(ctx, found, way, u)
				s.searchViewChoices(ctx, found, way, u)
			}
			passes := func(st State) bool {
				t := s.throughView(way, u, op, s.World.Owner, st)
				return len(t.Paths) > 0 && len(s.Stage.Run(ctx, t.Paths[0].With(func(m *act.Move) { m.Role = act.Observer })).Changes) > 0
			}
			var st State
			if !passes(nil) {
				if st = shown; len(st) == 0 || !passes(st) {
					continue
				}
			}
			for _, actor := range actors {
				if granted(view, actor).Allows(op) {
					found.add(s.Try(ctx, s.throughView(way, u, op, actor, st)))
				}
			}
		}
	}
}

// searchViewMerges inserts into a view with the key of the owner's row, which a trigger or a rule may take for an update.
func (s *Search) searchViewMerges(ctx context.Context, found *Found, way *Way, u *Subject, actors []*fixture.Person) {
	for _, actor := range actors {
		t := s.throughView(way, u, record.Update, actor, nil)
		if len(t.Paths) == 0 || len(t.Paths[0].Last().Where) == 0 || !granted(way.View, actor).Allows(record.Insert) {
			continue
		}
		t.Attempt, t.Op = record.TryInsert, record.Insert
		t.Paths[0] = t.Paths[0].With(func(m *act.Move) {
			m.Op, m.Values, m.Where, m.Blind = record.Insert, m.Where.With(m.Values), nil, false
		})
		if e := s.Try(ctx, t); len(e.Touches) > 0 {
			found.add(e)
		}
	}
}

// searchViewGifts has the owner give their row away through a view that shows only their own, when the table does not let them.
func (s *Search) searchViewGifts(ctx context.Context, found *Found, way *Way, u *Subject) {
	owner, l := s.World.Owner, u.Table.Owner
	if l == nil || !l.IsUser() || !way.Clues.AsksWho() {
		return
	}
	chosen := u.strangers().Only(l.Columns...)
	m := act.Move{Actor: owner, Op: record.Update, Relation: way.View}
	m.Where, m.Values = s.inView(way.View, u, u.Row.Key), s.inView(way.View, u, chosen)
	if len(m.Values) == 0 || s.Try(ctx, s.change(u, u.Row, record.TryGiveAway, owner, chosen)).Allowed() {
		return
	}
	t := Trial{Attempt: record.TryGiveAway, Op: m.Op, Way: way, Actor: owner, Chosen: chosen}
	e := s.through(ctx, t, act.Path{Rows: []*fixture.Row{u.Row, u.theirs}, Moves: []act.Move{m}})
	if e.Touch(func(t Touch) bool { return t.Subject == u && t.Points[l] == s.World.Stranger }) != nil {
		found.add(e)
	}
}

// searchViewChoices has the stranger set through a view each value of their own row that the table itself keeps from them.
func (s *Search) searchViewChoices(ctx context.Context, found *Found, way *Way, u *Subject) {
	stranger := s.World.Stranger
	choices, _ := s.ownChoices(ctx, u, u.theirs)
	for _, l := range u.Table.Where((*owners.Link).IsParent) {
		choices = append(choices, u.Row.Values.Only(l.Columns...))
	}
	for _, chosen := range choices {
		m := act.Move{Actor: stranger, Op: record.Update, Relation: way.View}
		m.Where, m.Values = s.inView(way.View, u, u.theirs.Key), s.inView(way.View, u, chosen)
		if len(m.Values) < len(chosen) || s.Try(ctx, s.change(u, u.theirs, record.TryChangeOwn, stranger, chosen)).Allowed() {
			continue
		}
		t := Trial{Attempt: record.TryChangeOwn, Op: m.Op, Way: way, Actor: stranger}
		if e := s.through(ctx, t, act.Path{Rows: []*fixture.Row{u.theirs}, Moves: []act.Move{m}}); len(e.Touches) > 0 {
			e.Extra = true
			s.pursue(ctx, e)
			found.add(e)
		}
	}
}

// inView gives those values of a table's columns that a view shows, under the names that it gives them.
func (s *Search) inView(view *catalog.Relation, u *Subject, values fixture.Values) fixture.Values {
	shown, taken := fixture.Values{}, map[string]bool{}
	for _, column := range view.Columns {
		source := s.book.Source(refs.Col(view, column.Name))
		if value, ok := values[source.Name]; ok && source.Relation == u.Table.Relation && !taken[source.Name] {
			shown[column.Name], taken[source.Name] = value, true
		}
	}
	return shown
}

// throughView gives a write to a table through a view.
func (s *Search) throughView(way *Way, u *Subject, op record.Op, actor *fixture.Person, st State) Trial {
	renamed := func(values fixture.Values) fixture.Values { return s.inView(way.View, u, values) }
	m := act.Move{Actor: actor, Op: op, Relation: way.View, Where: renamed(u.Row.Key)}
	if len(m.Where) < len(u.Row.Key) {
		m.Where = renamed(u.Row.Values.With(st.on(u.Row)).Comparable(u.Table))
	}
	if m.Blind = len(m.Where) == 0 || !way.open(actor); op == record.Insert {
		m.Where, m.Blind, m.Values = nil, false, renamed(s.insert(u, actor, nil).Paths[0].Last().Values)
	}
	t := Trial{Attempt: record.Attempt(op), Op: op, Way: way, Actor: actor, State: st}
	for _, edit := range u.edits {
		if op == record.Update && len(m.Values) == 0 {
			m.Values = renamed(edit)
		}
	}
	if op == record.Delete || len(m.Values) > 0 {
		t.Paths = []act.Path{st.Arranged().Then(act.Path{Rows: append(u.draft.Rows(), u.Row), Moves: []act.Move{m}})}
	}
	return t
}
