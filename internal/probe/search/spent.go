package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// searchSpent has the stranger present a token or an invitation again: as its first use left it, and once it has lapsed.
func (s *Search) searchSpent(ctx context.Context, found *Found, way *Way, control candidate) {
	as := standing{}
	if control.as.attempt == record.TryAsInvitee {
		as = control.as
	}
	call := func(st State) *Effect {
		return s.Try(ctx, as.apply(s.call(way, s.World.Stranger, control.in(control.state, st))))
	}
	fresh := call(nil)
	var token *fixture.Row
	if len(as.own) > 0 {
		token = as.own[0].Row
	} else if len(fresh.Presented) > 0 {
		token = fresh.Presented[0].Row
	}
	gives := func(t Touch) bool {
		return t.Subject.Table != token.Table && !t.Known && !t.Indirect && !t.OnlyRead(Own)
	}
	if token == nil || token.Table.Personal || !slices.ContainsFunc(fresh.Touches, gives) {
		return
	}
	if len(as.own) == 0 { // it is no token, if the call works while the row holds another
		column := token.Table.Column(fresh.Presented[0].Column)
		other := fresh.Path
		replaced := token.Update(fixture.Values{column.Name: s.World.Sample(token.Table, column)})
		other.Given = append(slices.Clip(other.Given), fixture.Quietly(replaced))
		if slices.ContainsFunc(s.Repeat(ctx, fresh.Trial, other).Touches, gives) {
			return
		}
	}
	for _, st := range s.spent(ctx, token, fresh) {
		e := call(st)
		e.Touches = slices.DeleteFunc(e.Touches, func(t Touch) bool { return !gives(t) })
		alike := len(e.Changes) == len(fresh.Changes) && (len(e.Changes) > 0 || slices.Equal(e.Answer, fresh.Answer))
		if len(e.Touches) > 0 && alike {
			e.Attempt, e.How, e.State = record.TrySpent, "with a token whose row has "+st.String(), nil
			found.add(e)
			return
		}
	}
}

// spent lists the states in which a token should be of no more use.
func (s *Search) spent(ctx context.Context, token *fixture.Row, use *Effect) []State {
	var used State
	var states []State
	for _, column := range free(token.Table) {
		set := func(value fixture.Value) (Setting, bool) {
			return s.possible(ctx, setting(token, column.Name, value))
		}
		for _, t := range use.Touches {
			marked, _ := t.Changed()
			if t.Row == token && t.Op == record.Update && slices.Contains(marked, column.Name) && t.Moved(column.Name) == 0 {
				value := fixture.Literal(t.New[column.Name])
				if column.Type.Category == "D" {
					value = lastYear
				}
				if one, ok := set(value); ok && t.New[column.Name] != "" {
					used = append(used, one)
				}
			}
		}
		for _, value := range s.otherValues(token, column, s.constants(refs.Col(token.Table.Relation, column.Name))) {
			if Lapses(setting(token, column.Name, value)) && !hints.Waiting.In(value.Text) {
				if one, ok := set(value); ok {
					states = append(states, State{one})
				}
			}
		}
	}
	if len(used) > 0 {
		states = slices.Insert(states, 0, used)
	}
	return states
}
