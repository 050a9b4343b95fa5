package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// searchParents has insiders read a row, or join a tenant, while its parent is hidden from them.
func (s *Search) searchParents(ctx context.Context, found *Found, u *Subject) {
	for _, l := range u.Table.Where((*owners.Link).IsParent) {
		parent := s.subjectOf(l.To)
		rowless := parent == nil || parent.Row == nil || s.World.Has(l.To, s.World.Owner) != parent.Row
		if rowless || parent == u || l.Optional {
			continue
		}
		standings, op := s.outerMembers(ctx, parent), record.Select
		if m := u.Table.Membership; m != nil { // to see who is in it is little, so they try to join
			standings, op = slices.DeleteFunc(standings, func(standing) bool { return m != parent.Table.Tenancy }), record.Insert
		} else {
			standings = append(s.keptOut(ctx, parent), standings...)
			for _, st := range s.hiddenAgain(ctx, parent, s.World.Stranger) {
				if !s.Cell(ctx, u, op, s.World.Stranger, nil).Allowed() {
					standings = append(standings, standing{how: "while " + st.String(), actor: s.World.Stranger, own: st})
				}
			}
		}
		for _, st := range standings {
			st.attempt = record.TryPastParent
			t := s.read(u, st.actor)
			if op == record.Insert {
				t = s.admit(u, st.actor, st.actor, nil)
			}
			e := s.Try(ctx, st.apply(t))
			past := e.Allowed() && s.Try(ctx, st.apply(s.read(parent, st.actor))).Outcome == record.Denied
			if past && len(s.Shows(ctx, parent, st.actor)) > 0 {
				e.Link = l
				found.add(e)
				break
			}
		}
	}
}

// keptOut lists the insiders from whom a subject's row may be hidden: for their token, or because it is private.
func (s *Search) keptOut(ctx context.Context, parent *Subject) (standings []standing) {
	standings = s.oneFactor(s.Deciding(parent, record.Select, catalog.Authenticated))
	if members := s.Members(parent.Tenancy); len(members) > 0 {
		for _, st := range s.privacies(ctx, parent) {
			standings = append(standings, standing{how: "while " + st.String(), actor: members[len(members)-1], own: st})
		}
	}
	return standings
}

// outerMembers lists, for a tenant inside another, the lowest member of the outer one who has no seat in the inner: as its row
// starts, and in each state that makes it private.
func (s *Search) outerMembers(ctx context.Context, inner *Subject) (standings []standing) {
	if inner.Row == nil || !isTenant(inner.Table) {
		return nil
	}
	m := inner.Table.Tenancy
	for _, l := range inner.Table.Where(func(l *owners.Link) bool { return l.IsParent() && l.To != nil && l.To.Tenancy != m }) {
		members := s.Members(l.To.Tenancy)
		if len(members) == 0 || m.Table.Personal {
			continue
		}
		st := standing{attempt: record.TryPastParent, how: "who has no row in " + m.Table.Object(), actor: members[len(members)-1]}
		if seat := s.World.Has(m.Table, st.actor); seat != nil && (len(members) == 1 || s.Low(l.To.Tenancy, st.actor)) {
			st.before = act.Path{Rows: []*fixture.Row{seat}, Given: []string{removing(seat)}}
			standings = append(standings, st)
			for _, st.own = range s.privacies(ctx, inner) {
				standings = append(standings, st)
			}
		}
	}
	return standings
}

// searchKeptOut uses a way as each insider whom the tables behind it refuse: a member of the outer tenant, or one with no second factor.
func (s *Search) searchKeptOut(ctx context.Context, found *Found, way *Way, control candidate) {
	var standings []standing
	for _, u := range way.Reads {
		if m := u.Table.Tenancy; m != nil && u.Table.Membership == nil && s.subjectOf(m.Tenant.To) != nil && !way.TestsState(m.Tenant.To) {
			standings = append(standings, upTo(s.outerMembers(ctx, s.subjectOf(m.Tenant.To)), 1)...)
		}
		standings = append(standings, s.oneFactor(s.book.Relation(u.Relation))...)
	}
	tried := map[string]bool{}
	for _, st := range standings {
		if way.Helper || tried[st.how] || !way.open(st.actor) {
			continue
		}
		tried[st.how], st.attempt = true, record.TryPastParent
		e := s.Try(ctx, st.apply(s.call(way, st.actor, control.setup)))
		e.Touches = slices.DeleteFunc(e.Touches, func(t Touch) bool {
			u := t.Subject
			content := u.Row != nil && u.states != nil && u.Table.Membership == nil && !isTenant(u.Table) && t.Side == Theirs && !t.Indirect
			return !content || t.OnlyKeys() || !s.Cell(ctx, u, t.Op, st.actor, e.State).Allowed() ||
				s.Try(ctx, st.apply(s.Plain(u, t.Op, st.actor, e.State))).Outcome != record.Denied
		})
		if len(e.Touches) > 0 {
			found.add(e)
		}
	}
}

// oneFactor gives the standing of the owner with no second factor, where some code asks for one.
func (s *Search) oneFactor(clues *refs.Clues) []standing {
	return slices.DeleteFunc(s.tokens(clues, s.World.Owner), func(st standing) bool {
		return st.claims["jwt/aal"] == nil || len(st.before.Given) > 0
	})
}

// privacies lists the states of a subject's row that its select policies test, and whose names say that it is private.
func (s *Search) privacies(ctx context.Context, u *Subject) []State {
	var states []State
	for _, st := range s.States(ctx, u, record.Select) {
		for _, value := range []fixture.Value{st[0].Value(), st[0].Was()} {
			one := setting(u.Row, st[0].Column, value)
			private := hints.Private.In(value.Text) || value.Text == "true" && hints.Private.In(one.Column)
			if len(st) == 1 && st[0].Row == u.Row && private && !hints.Lifecycle.In(value.Text) {
				states = append(states, State{one})
			}
		}
	}
	return states
}
