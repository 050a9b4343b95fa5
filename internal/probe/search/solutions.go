package search

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// maxSolving bounds the combinations of values that a policy is evaluated on, and maxSolvingCalls those for one that calls helpers.
const maxSolving, maxSolvingCalls = 4096, 32

// solutions gives the states of a subject's row that satisfy each policy for an operation, where no one value does that is tried
// anyway. Those for an insert let the owner through, and the others the stranger.
func (s *Search) solutions(ctx context.Context, u *Subject, op record.Op) (states []State) {
	for _, policy := range u.Permissive(op, s.World.Stranger.DatabaseRole()) {
		if op == record.Insert {
			if st := s.solve(ctx, u, cmp.Or(policy.WithCheck, policy.Using), s.World.Owner, 1); len(st) > 0 {
				states = append(states, st)
			}
		} else if st := s.solve(ctx, u, policy.Using, s.World.Stranger, 2); len(st) > 1 {
			states = append(states, st)
		}
	}
	return states
}

// transitions gives the change that each update policy demands of the owner's row, as when it only lets an order be cancelled.
func (s *Search) transitions(ctx context.Context, u *Subject) (edits []fixture.Values) {
	for _, policy := range u.Permissive(record.Update, s.World.Stranger.DatabaseRole()) {
		if policy.WithCheck != policy.Using {
			if st := s.solve(ctx, u, policy.WithCheck, s.World.Owner, 1); len(st) > 0 {
				edits = append(edits, st.on(u.Row))
			}
		}
	}
	return edits
}

// solve has Postgres look for the fewest and earliest changes with which the owner's row meets a condition for a person. It gives
// none when the condition tests fewer than some columns.
func (s *Search) solve(ctx context.Context, u *Subject, condition string, person *fixture.Person, least int) (st State) {
	clues, most := s.book.Expression(u.Relation, condition), maxSolving
	if len(clues.Calls) > 0 {
		most = maxSolvingCalls
	}
	columns := slices.DeleteFunc(free(u.Table), func(column *catalog.Column) bool {
		_, finds := u.Row.Key[column.Name]
		return finds || !clues.Names(refs.Col(u.Table.Relation, column.Name))
	})
	if len(columns) < least {
		return nil
	}
	var names []string
	var choices [][]fixture.Value
	size := 1
	for _, column := range columns {
		values := s.otherValues(u.Row, column, clues.Constants(refs.Col(u.Table.Relation, column.Name)))
		if person == s.World.Owner && len(s.model.Choices(u.Table, column)) == 0 { // such as a text of some length or form
			values = upTo(ordered.Distinct(append(s.alternatives(ctx, u.Row, column, condition), values...)), most/size-1)
		}
		if values = slices.Insert(values, 0, fixture.Value{SQL: u.Row.Reading(column)}); size*len(values) <= most {
			names, choices, size = append(names, column.Name), append(choices, values), size*len(values)
		}
	}
	if len(names) == 0 {
		return nil
	}
	rows, _ := s.Stage.Ask(ctx, append(s.World.Wake(u.Row), s.World.SignIn(person, nil), u.Row.Meeting(condition, names, choices))...)
	for i, field := range firstOf(rows) {
		if place, _ := strconv.Atoi(string(field)); place > 0 {
			one, _ := s.possible(ctx, setting(u.Row, names[i], choices[i][place]))
			st = append(st, one)
		}
	}
	return st
}

// unmet gives a read policy that goes by the row alone, and so lets anybody through in some state, when no effect shows that state.
func (s *Search) unmet(u *Subject, reads []*Effect) *catalog.Policy {
	stranger := s.World.Stranger
	policies := u.Policies(record.Select, stranger.DatabaseRole())
	reached := slices.ContainsFunc(reads, func(e *Effect) bool {
		return e.Actor == stranger && (e.Outcome != record.Denied || e.Failure != nil)
	})
	narrowed := slices.ContainsFunc(policies, func(p *catalog.Policy) bool { return !p.Permissive })
	if u.Relation.Platform || !u.Owned() || reached || narrowed || !granted(u.Relation, stranger).Allows(record.Select) {
		return nil
	}
	for _, policy := range policies {
		clues := s.book.Policy(policy)
		claimed := slices.ContainsFunc(clues.Terms, func(t refs.Term) bool { return t.Kind != refs.Column })
		ofCaller := claimed || callersRole.MatchString(policy.Using)
		if len(clues.Terms) > 0 && len(clues.Calls)+len(clues.Reads) == 0 && !ofCaller {
			return policy
		}
	}
	return nil
}

var callersRole = regexp.MustCompile(`\b(CURRENT_USER|CURRENT_ROLE|SESSION_USER|USER|pg_has_role)\b`)
