package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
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
	for _, st := range s.tokens(s.Deciding(parent, record.Select, catalog.Authenticated), s.World.Owner) {
		if st.claims["jwt/aal"] != nil && len(st.before.Given) == 0 {
			standings = append(standings, st)
		}
	}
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
	if !isTenant(inner.Table) {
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

// searchInnerTenants has a member of the outer tenant use a way on the rows of an inner one, which its tables refuse them.
func (s *Search) searchInnerTenants(ctx context.Context, found *Found, way *Way, control candidate) {
	for _, inner := range s.Subjects {
		within := func(u *Subject) bool { return u.Table.Tenancy == inner.Table.Tenancy && u.Table.Membership == nil }
		if inner.Row == nil || !isTenant(inner.Table) || way.Helper || !slices.ContainsFunc(way.Reads, within) {
			continue
		}
		for _, st := range upTo(s.outerMembers(ctx, inner), 1) {
			e := s.Try(ctx, st.apply(s.call(way, st.actor, control.setup)))
			e.Touches = slices.DeleteFunc(e.Touches, func(t Touch) bool {
				content := within(t.Subject) && t.Subject != inner && t.Side == Theirs && !t.Indirect && !t.OnlyKeys()
				return !content || s.Try(ctx, st.apply(s.Plain(t.Subject, t.Op, st.actor, e.State))).Outcome != record.Denied ||
					!s.Cell(ctx, t.Subject, t.Op, st.actor, e.State).Allowed()
			})
			if len(e.Touches) > 0 {
				found.add(e)
			}
		}
	}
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
