package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// maxFollowUps bounds the calls that are made with what a step wrote.
const maxFollowUps = 4

// followUps lists the second steps: to change the row that was just added, or to hand what is in it to a function.
func (s *Search) followUps(ctx context.Context, step *Effect) []Trial {
	u, written, chosen, link := step.Subject, step.Last().Values, step.Chosen.Names(), step.Link
	if t, l := step.entered(); t != nil {
		u, written, chosen, link = t.Subject, fixture.Values{}, l.Columns, l
		for _, l := range u.Table.Links {
			if person, points := t.Points[l]; points {
				written = written.With(s.naming(l, person))
			}
		}
	}
	if u == nil || u.Bucket != nil || link != nil && u.Table.Membership != nil && link == u.Table.Membership.Member {
		return nil
	}
	var trials []Trial
	heeded := func(g goal) bool { return slices.Contains(g.terms, refs.Col(u.Relation, step.Link.Columns[0])) }
	if step.Op == record.Insert && step.Link != nil && slices.ContainsFunc(s.dependents(u.Relation), heeded) {
		where := written.Only(owners.Columns(u.Table.Links)...).Sent()
		added := &fixture.Row{Table: u.Table, Person: step.Actor, Values: u.Row.Values.With(written, cellValues(step, u))}
		_, tested := s.ownChoices(ctx, u, added)
		for _, chosen := range tested {
			trials = append(trials, s.change(u, &fixture.Row{Table: u.Table, Key: where}, record.TryAfterSteps, step.Actor, chosen))
		}
	}
	// A function that only reads may follow the row's link to a parent that its caller cannot see.
	hidden := link != nil && link.IsParent() && len(s.Shows(ctx, s.subjectOf(link.To), step.Actor)) == 0
	calls := 0
	for _, way := range s.Ways {
		heeds := func(name string) bool { return slices.Contains(way.Clues.Used, refs.Col(u.Relation, name)) }
		follows := hidden && !way.tells() && !way.Helper && slices.Contains(way.Reads, s.subjectOf(link.To))
		builds := slices.Contains(way.Reads, u) && (len(way.Clues.Writes) > 0 || follows) && slices.ContainsFunc(chosen, heeds)
		callable := way.Served && way.Function != nil && way.open(step.Actor) && way != step.Way
		wiped := u.Owned() && way.empties(u.Relation) // to call it at all is the fault
		if builds && callable && !wiped && calls < maxFollowUps && s.retries[step.Actor] < maxRetries {
			if t, ok := s.handing(ctx, way, step, u, written); ok {
				trials, calls, s.retries[step.Actor] = append(trials, t), calls+1, s.retries[step.Actor]+1
			}
		}
	}
	return trials
}

// entered gives the row that a call added for its caller under a parent or a tenant of the owner's, and the link to that.
func (e *Effect) entered() (*Touch, *owners.Link) {
	asks := func(t Touch) bool {
		table := t.Subject.Table
		return t.Op == record.Insert && t.Side == Theirs && t.Names && !t.Indirect && table.Membership == nil && table.Owner != nil
	}
	switch attached, request := e.Attached(), e.Touch(asks); {
	case e.Way == nil:
	case attached != nil && attached.Op == record.Insert:
		return attached, attached.Attached
	case request != nil:
		return request, request.Subject.Table.Owner
	}
	return nil, nil
}

// cellValues gives the flags and states of the row that a step wrote, as they are after its defaults.
func cellValues(step *Effect, u *Subject) fixture.Values {
	values := fixture.Values{}
	for _, t := range step.Touches {
		for _, column := range free(u.Table) {
			if text, present := t.New[column.Name]; t.Subject == u && present && strings.Contains("BES", column.Type.Category) {
				values[column.Name] = fixture.Literal(text)
			} else if t.Subject == u && !present {
				values[column.Name] = fixture.Null
			}
		}
	}
	return values
}

// handing gives a call with what a step wrote in a table in place of the owner's values. It reports false when the function
// takes none of that.
func (s *Search) handing(ctx context.Context, way *Way, step *Effect, u *Subject, written fixture.Values) (Trial, bool) {
	t, arguments := s.aim(ctx, goal{way: way}, step.Actor), s.arguments(ctx, way)
	handed := len(arguments) == 0
	t.Attempt, t.Paths[0] = record.TryAfterSteps, t.Paths[0].With(func(m *act.Move) {
		for i, arg := range m.Args {
			column := arguments[slices.Index(way.Function.Args, arg.Arg)][0].column
			value, sent := written[column.Name]
			if column.Relation != u.Table.Relation {
				continue
			}
			if !sent && step.Op == record.Update {
				value = step.Rows[len(step.Rows)-1].Values[column.Name]
			} else if where := written.Comparable(u.Table).Condition(u.Relation); !sent && where != "" { // they read it back
				name := u.Table.Column(column.Name).SQL
				value = fixture.Value{SQL: fmt.Sprintf("(select %s from %s where %s limit 1)", name, u.Relation.SQL, where)}
			}
			if value.SQL != "" {
				m.Args[i].Value, handed = value, true
			}
		}
	})
	return t, handed
}
