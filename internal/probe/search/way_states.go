package search

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// wayRow gives the row of a table whose states a way is tried in, or nil.
func (s *Search) wayRow(t *owners.Table) *fixture.Row {
	if u := s.subjectOf(t); u != nil && (t.Membership == nil || t.Personal) {
		return u.Row
	}
	return nil
}

var (
	hashes    = regexp.MustCompile(`(?i)\b(digest|sha256|md5|crypt)\s*\(`)
	hashForms = []string{"encode(sha256(%s::bytea), 'hex')", "sha256(convert_to(%s, 'utf8'))", "md5(%s)", "extensions.crypt(%s, '$1$salt')"}
)

// wayStates gives the states of the rows that a way reads. A token that it hashes is also stored hashed.
func (s *Search) wayStates(ctx context.Context, way *Way) []State {
	if way.states == nil {
		way.states = []State{}
		s.World.Afresh(statesLane, func() { s.findStates(ctx, way) })
	}
	return way.states
}

func (s *Search) findStates(ctx context.Context, way *Way) {
	all := []*refs.Clues{way.Clues}
	for _, u := range way.Reads {
		all = append(all, s.book.Expression(u.Relation, s.options.Conditions[u.Relation.Object()]...))
	}
	clues := refs.Join(all...)
	way.states = append(way.states, s.statesIn(ctx, clues, clues.Tested, s.wayRow)...)
	if way.Field != nil {
		way.states = slices.Concat(s.States(ctx, way.Field, record.Select), way.states)
	}
	for _, term := range clues.Tested { // a date in a key, which a request on the table finds the row by
		row := s.wayRow(s.model.Of(term.Relation))
		if row == nil || row.Key[term.Name].SQL == "" || row.Table.Column(term.Name).Type.Category != "D" {
			continue
		}
		for _, value := range []fixture.Value{{SQL: "now()"}, lastYear} {
			if one, ok := s.possible(ctx, setting(row, term.Name, value)); ok {
				way.states = append(way.states, State{one})
			}
		}
	}
	_, secrets := s.presenting(way.Clues)
	for _, values := range way.arguments {
		secrets = append(secrets, values[0])
	}
	for _, a := range secrets {
		name := a.column.Name
		row := firstOf(a.rows)
		if a.stored != nil {
			way.states = slices.Insert(way.states, 0, a.stored)
		}
		if row == nil || row.Table.Relation != a.column.Relation {
			continue
		}
		if row.Values[name].IsNull() { // a token that the row does not have yet
			way.states = slices.Insert(way.states, 0, State{setting(row, name, a.value)})
		}
		if row.Table.LinkOn(name) != nil || !s.says(way, hashes) {
			continue
		}
		for _, form := range hashForms {
			way.states = slices.Insert(way.states, 0, State{setting(row, name, fixture.Value{SQL: fmt.Sprintf(form, a.value.SQL)})})
		}
	}
}

// nextStates gives the states to try after a call, those of several settings first.
func (s *Search) nextStates(ctx context.Context, way *Way, e *Effect) []State {
	states := slices.Clone(s.wayStates(ctx, way))
	if e.Failure == nil || e.Code() == checkViolation { // it may use an amount, a time or an empty column that no condition names
		reckoned := slices.DeleteFunc(slices.Clone(way.Clues.Terms), func(term refs.Term) bool {
			if term.Kind != refs.Column || slices.Contains(way.Clues.Tested, term) {
				return true
			}
			row := s.wayRow(s.model.Of(term.Relation))
			empty := row != nil && row.Values[term.Name].IsNull() && row.Table.LinkOn(term.Name) == nil
			return !empty && !strings.Contains("ND", term.Relation.Column(term.Name).Type.Category)
		})
		states = append(states, s.statesIn(ctx, way.Clues, reckoned, s.wayRow)...)
	}
	if e.Raised() { // what looks like a membership may be an offer or a request, which has to be in some state
		tested := slices.DeleteFunc(slices.Clone(way.Clues.Tested), func(term refs.Term) bool {
			t := s.model.Of(term.Relation)
			return t == nil || t.LinkOn(term.Name) != nil || t.Membership != nil && t.Membership.Role == term.Name
		})
		more := s.statesIn(ctx, way.Clues, tested, func(t *owners.Table) *fixture.Row { return s.World.Has(t, s.World.Owner) })
		states = append(states, slices.DeleteFunc(more, func(st State) bool {
			return !slices.ContainsFunc(st, func(one Setting) bool { return s.wayRow(one.Row.Table) == nil })
		})...)
	}
	asNew, singles := s.likelyStates(ctx, way)
	for _, st := range states {
		if len(st) == 1 && st[0].Value().Text == plenty && e.Raised() { // a marked price is higher still
			singles = append(singles, State{setting(st[0].Row, st[0].Column, fixture.Literal(ample))})
		}
	}
	for _, st := range upTo(states, maxGoalStates) { // as a public list's item is that nobody has taken yet
		if len(asNew) > 0 && len(st) == 1 && len(asNew.on(st[0].Row).Only(st[0].Column)) == 0 {
			singles = append(singles, slices.Concat(asNew, st))
		}
	}
	if states = append(states, singles...); len(asNew) > 1 {
		states = slices.Insert(states, 0, asNew)
	}
	slices.SortStableFunc(states, func(a, b State) int { return min(len(b), 2) - min(len(a), 2) })
	return states
}
