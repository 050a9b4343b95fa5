package search

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// maxProbes bounds the columns that are changed to see whether an answer goes by them.
const maxProbes = 8

// derive looks for the owner's rows in an answer that holds none of their marks, such as a date, an amount or a count.
// They are in it if it changes with them.
func (s *Search) derive(ctx context.Context, e *Effect) []Touch {
	var hidden []*Subject
	for _, u := range e.Way.Reads {
		shown := slices.ContainsFunc(e.Touches, func(t Touch) bool { return t.Subject == u && t.Side != Own && !t.Known })
		known := len(u.Relation.Columns) > 0 && s.knows(ctx, e, Cell{u.Row, firstOf(granted(u.Relation, e.Actor).Select)})
		guarded := u.Owned() || len(u.Relation.Policies) > 0
		if !shown && !known && u.Row.Person != e.Actor && guarded {
			hidden = append(hidden, u)
		}
	}
	if len(hidden) == 0 || !e.Way.Bypasses || len(e.Changes) > 0 || e.Failure != nil {
		return nil
	}
	under := func(statements ...string) (answer []string, differs bool) {
		path := e.Path
		path.Given = slices.Concat(path.Given, statements)
		r := s.Stage.Run(ctx, path)
		return r.Answer, !r.Unready && !slices.Equal(slices.Sorted(slices.Values(r.Answer)), slices.Sorted(slices.Values(e.Answer)))
	}
	var random bool // also when chance comes in with what the path arranges, so that is made anew
	scans := s.Stage.Scanning(ctx, e.Way.Clues.Reads, act.Path{}, func() { _, random = under() })
	hidden = slices.DeleteFunc(hidden, func(u *Subject) bool { return scans.Missed(u.Table.Relation) })
	var rows []*fixture.Row
	for _, u := range hidden {
		rows = append(rows, e.State.holding(u.Row))
	}
	if random || len(hidden) == 0 {
		return nil
	} else if _, differs := under(removing(rows...)); !differs {
		return nil
	}
	named := e.Actor.Actor == record.Member || slices.ContainsFunc(e.Last().Marks(), func(mark string) bool {
		return slices.ContainsFunc(s.cells[mark], func(c Cell) bool { return c.Row.Person.Head == s.World.Owner })
	})
	yesOrNo := e.Way.tells()
	var touches []Touch
	for _, u := range hidden {
		inState := e.State.holding(u.Row)
		rest, differs := under(removing(inState))
		if !differs {
			continue
		}
		t := s.readTouch(e, u.Row, nil)
		t.Unlike = []string{removing(inState)}
		for _, column := range s.probed(e, u, yesOrNo) {
			for _, value := range s.nudges(ctx, inState, column) {
				_, differs := under(fixture.Untriggered(inState.Update(fixture.Values{column.Name: value})))
				if differs && !slices.Contains(t.Columns, column.Name) {
					t.Columns = append(t.Columns, column.Name)
				}
			}
		}
		listed := len(rest) < len(e.Answer) && (e.Way.View != nil || e.Way.Function.ReturnsSet)
		switch {
		case yesOrNo:
			t.Manner = Confirmed
		case listed && !slices.ContainsFunc(e.Touches, func(other Touch) bool { return other.Known && other.Side != Own }):
			t.Manner = Shown
		case !named:
			t.Manner = Totalled
		case len(t.Columns) > 0:
			t.Manner = Derived
		case digits.ReplaceAllString(strings.Join(rest, ""), "") == digits.ReplaceAllString(strings.Join(e.Answer, ""), ""):
			t.Manner = Counted
		default: // it tells only that the row exists
			continue
		}
		touches = append(touches, t)
	}
	return s.test(ctx, e, touches)
}

// removing gives the deletes of some rows, which nothing stops or spreads.
func removing(rows ...*fixture.Row) string {
	var deletes []string
	for _, row := range rows {
		deletes = append(deletes, row.Delete())
	}
	if !slices.ContainsFunc(rows, func(row *fixture.Row) bool { return row.Table.Platform || len(row.Table.Children) > 0 }) {
		return fixture.Untriggered(deletes...) // no foreign key has to be switched off
	}
	return "set local storage.allow_delete_query = 'true';\n" + fixture.Quietly(deletes...)
}

var digits = regexp.MustCompile(`[\d.]+`)

// probed gives the columns of a row that may be in an answer. One that a condition names changes a refusal too,
// so it counts only where its value is there to be seen.
func (s *Search) probed(e *Effect, u *Subject, yesOrNo bool) []*catalog.Column {
	var named, others []*catalog.Column
	for _, c := range free(u.Table) {
		term, held := refs.Col(u.Table.Relation, c.Name), u.Row.Values.With(e.State.on(u.Row))[c.Name].Text
		visible := held != "" && slices.Contains(word.FindAllString(strings.Join(e.Answer, " "), -1), held)
		_, finds := u.Row.Key[c.Name]
		switch {
		case finds && len(s.model.Choices(u.Table, c)) == 0 && len(u.Row.Key) == 1:
		case slices.Contains(e.Way.Clues.Tested, term) && !yesOrNo && !visible:
		case e.Way.Clues.Names(term):
			named = append(named, c)
		case !u.Table.Platform:
			others = append(others, c)
		}
	}
	return upTo(append(named, others...), maxProbes)
}

// nudges gives another value for a column.
func (s *Search) nudges(ctx context.Context, row *fixture.Row, column *catalog.Column) []fixture.Value {
	if column.Type.Category == "D" {
		return []fixture.Value{{SQL: "now() - interval '3 days'"}}
	}
	return upTo(s.alternatives(ctx, row, column), 1)
}
