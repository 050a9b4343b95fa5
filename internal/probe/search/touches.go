package search

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

func (s *Search) indexMarks() {
	s.cells = map[string][]Cell{}
	for _, row := range s.World.Rows() {
		for _, name := range row.Values.Names() {
			for _, mark := range fixture.MarksIn(row.Values[name].Text) {
				s.cells[mark] = append(s.cells[mark], Cell{row, name})
			}
		}
	}
}

// holder gives the subject that a marked row is in.
func (s *Search) holder(row *fixture.Row) *Subject {
	for _, u := range s.byTable[row.Table.Relation] {
		if u.Row == row || u.theirs == row {
			return u
		}
	}
	return s.subjectOf(row.Table)
}

// tableTouches gives what a move on a table read or wrote.
func (s *Search) tableTouches(ctx context.Context, e *Effect) []Touch {
	if e.Op == record.Select {
		return s.test(ctx, e, []Touch{s.readTouch(e, e.Subject.Row, e.Last().Columns)})
	}
	return s.test(ctx, e, s.written(e))
}

func (s *Search) readTouch(e *Effect, row *fixture.Row, columns []string) Touch {
	t := Touch{Subject: s.holder(row), Op: record.Select, Row: row, Columns: columns, Old: act.Cells{}}
	if e.Subject != nil && e.Subject.Row == row {
		t.Subject = e.Subject
	}
	for name, value := range row.Values.With(e.State.on(row), e.Own.on(row)) {
		if !value.IsNull() {
			t.Old[name] = value.Text
		}
	}
	t.Points = s.points(row.Table, t.Old)
	t.Side, t.Names = side(t.Subject, row.Person), s.names(t, t.Points, e.Actor)
	return t
}

func side(u *Subject, whose *fixture.Person) Side {
	switch {
	case !u.Owned():
		return Unowned
	case whose == nil || whose.Actor == record.Stranger: // only the owner's rows are in a known state, so only they are judged
		return Own
	}
	return Theirs
}

// written turns an effect's changes into touches.
func (s *Search) written(e *Effect) []Touch {
	if len(e.Changes) == 0 {
		return nil
	}
	var touches []Touch
	m := e.Last()
	sent := sentBy(m)
	direct := 1
	if e.Way != nil && e.Way.View != nil && len(e.Way.View.Triggers) > 0 {
		direct = 2
	}
	// A trigger may make the change in the statement's place, as one does that marks a row as deleted.
	instead := e.Subject != nil && !slices.ContainsFunc(e.Changes, func(c act.Change) bool { return c.Depth <= direct && e.meant(c) })
	for _, c := range e.Changes {
		u, before := s.subjectOf(c.Table), c.Old
		if c.Op == record.Insert {
			before = c.New
		}
		if u == nil {
			continue
		}
		t := Touch{Subject: u, Op: c.Op, Old: c.Old, New: c.New, Columns: c.Columns(), Points: s.points(c.Table, before), Emptied: c.Emptied}
		var whose *fixture.Person
		if t.Row, whose = s.whose(c.Table, before, t.Points); c.Op == record.Insert {
			t.Row = nil
		} else if t.Row != nil {
			t.Subject = s.holder(t.Row)
		}
		if e.Subject != nil && e.Subject.Table == c.Table {
			t.Subject = e.Subject
		}
		t.Side, t.Names = side(t.Subject, whose), s.names(t, t.Points, e.Actor)
		byOutsider := e.Way != nil && e.Actor.Actor.Outsider() && e.Actor != whose
		if whose == s.World.Loner && byOutsider && t.Subject.Owned() {
			t.Side = Theirs // a function may work only for a user who has nothing yet
		}
		aside := e.Subject != nil && (c.Table != e.Subject.Table || c.Op != m.Op && !e.meant(c))
		standsIn := instead && e.meant(c)
		t.Indirect = c.Depth > direct && !standsIn || aside
		if c.Op == record.Update {
			t.Points = s.points(c.Table, c.New)
		}
		unchosen := func(name string) bool { return c.Op == record.Delete || !follows(m, sent, t, name) }
		t.Follows = slices.DeleteFunc(slices.Clone(t.Columns), unchosen)
		for _, l := range c.Table.Where((*owners.Link).IsParent) {
			theirs := t.Points[l] != nil && t.Points[l].Head == s.World.Owner && c.Op != record.Delete && slices.Contains(t.Columns, l.Columns[0])
			if theirs && t.Side == Own && !t.Indirect && (t.Attached == nil || l == c.Table.Owner) {
				t.Attached = l
			}
		}
		touches = append(touches, t)
	}
	return touches
}

// sentBy gives each text that a move sends, with its first mark if it has one.
func sentBy(m act.Move) map[string]string {
	sent := map[string]string{}
	for _, arg := range m.Args {
		sent[arg.Value.Text] = firstOf(fixture.MarksIn(arg.Value.Text))
	}
	for _, value := range m.Values {
		sent[value.Text] = firstOf(fixture.MarksIn(value.Text))
	}
	delete(sent, "")
	return sent
}

// follows reports whether a column took a value that a move sent, or moved by one.
func follows(m act.Move, sent map[string]string, t Touch, name string) bool {
	if _, named := m.Values[name]; named && !t.Indirect && !m.ToAuth() {
		return true
	}
	got, moved := t.New[name], strconv.FormatFloat(math.Abs(t.Moved(name)), 'f', -1, 64)
	for text, mark := range sent {
		inJSON := strings.HasPrefix(text, "{") && (strings.Contains(text, strconv.Quote(got)) || strings.Contains(text, ":"+got))
		movedBy := moved != "0" && sameNumber(moved, strings.TrimPrefix(text, "-"))
		held := got == text || sameNumber(got, text) || mark != "" && strings.Contains(got, mark)
		if got != "" && (held || inJSON || movedBy) {
			return true
		}
	}
	return false
}

// points says whose row each link of some cells leads to.
func (s *Search) points(t *owners.Table, cells act.Cells) map[*owners.Link]*fixture.Person {
	points := map[*owners.Link]*fixture.Person{}
	for _, l := range t.Links {
		name := l.Columns[0]
		got, present := cells[name]
		if !present {
			continue
		}
		for _, row := range s.World.RowsOf(l.To) {
			want := row.Values[l.ToColumns[0]].Text
			if last := len(l.Columns) - 1; last > 0 && row.Values[l.ToColumns[last]].Text != cells[l.Columns[last]] {
				continue
			}
			listed, bySub := l.Many && strings.Contains(got, want), want == row.Person.ID && got == row.Person.Sub
			bySub = bySub || l.Within != "" && want == row.Person.ID && strings.Contains(got, row.Person.Sub)
			if want != "" && (got == want || listed || bySub) {
				points[l] = row.Person
			}
		}
		for _, person := range []*fixture.Person{s.World.Owner, s.World.Stranger} {
			if row := s.World.Has(t, person); l.To == nil && row != nil && row.Values[name].Text == got {
				points[l] = person
			}
		}
	}
	return points
}

// whose finds the marked row that some cells are, and the person whose they are. Either may be nil.
func (s *Search) whose(t *owners.Table, cells act.Cells, points map[*owners.Link]*fixture.Person) (*fixture.Row, *fixture.Person) {
	var found *fixture.Row
	for _, row := range s.World.RowsOf(t) {
		differs := func(name string) bool {
			return t.Column(name).Type.Category != "D" && cells[name] != row.Key[name].Text && !sameNumber(cells[name], row.Key[name].Text)
		}
		if len(row.Key) > 0 && !slices.ContainsFunc(row.Key.Names(), differs) {
			found = row
		}
	}
	switch {
	case points[t.Owner] != nil:
		return found, points[t.Owner]
	case found != nil:
		return found, found.Person
	case t.ByPath(): // a file or a message is whose its path names
		for _, mark := range fixture.MarksIn(cells["name"] + cells["topic"]) {
			if held := s.cells[mark]; len(held) > 0 {
				return nil, held[0].Row.Person
			}
		}
	}
	return nil, nil
}

// names reports whether a row names an actor as its user or its author, or hangs on a row of theirs that belongs to no tenant.
func (s *Search) names(t Touch, points map[*owners.Link]*fixture.Person, actor *fixture.Person) bool {
	table := t.Subject.Table
	if table == s.model.Users || table.Platform {
		actors := t.Row != nil && t.Row.Person == actor || t.Row == nil && actor == s.World.Owner
		return t.Side == Own || t.Side == Theirs && actors
	}
	for l, person := range points {
		hangs := l == table.Owner && table.Tenancy == nil && l.To != nil
		if person == actor && (Authors(l) || hangs) {
			return true
		}
	}
	return false
}

// Authors reports whether a link names the user whose row it is or who wrote it, and not one to whom it is addressed.
func Authors(l *owners.Link) bool {
	t, name := l.From, l.Columns[0]
	if !l.IsUser() || l.Many {
		return false
	}
	if t.Membership != nil {
		return l == t.Membership.Member
	}
	alone := len(t.Where((*owners.Link).IsUser)) == 1 && !hints.Gift.In(name) && l.ToColumns[0] != "email"
	return l == t.Owner || alone || hints.Author.In(name) || hints.Owner.Only(name)
}

// test notes on each touch which of the conditions of Options its row meets: the old row, or a new one.
func (s *Search) test(ctx context.Context, e *Effect, touches []Touch) []Touch {
	for i, t := range touches {
		conditions := s.options.Conditions[t.Subject.Table.Object()]
		if len(conditions) == 0 {
			continue
		}
		table, setup := t.Subject.Table, append(s.Stage.Arrange(e.Path), s.World.SignIn(e.Actor, nil))
		cells := t.Old
		if t.Op == record.Insert {
			cells = t.New
		}
		var from string
		if t.Op == record.Select {
			from = "(select * from " + table.SQL + " where " + t.Row.Where() + ")"
		} else {
			from = "jsonb_populate_record(null::" + table.SQL + ", " + fixture.Quote(asJSON(table, cells)) + ")"
		}
		tests := make([]string, len(conditions))
		for j, condition := range conditions {
			tests[j] = "(" + condition + "\n) is true"
		}
		rows, _ := s.Stage.Ask(ctx, append(setup, fmt.Sprintf("select %s from %s %s", strings.Join(tests, ", "), from, table.Alias()))...)
		touches[i].Holds = map[string]bool{}
		for j, condition := range conditions {
			touches[i].Holds[condition] = len(rows) > 0 && string(rows[0][j]) == "t"
		}
	}
	return touches
}

// Meets gives the conditions of Options that the row which an effect was aimed at meets, also when the effect was refused.
func (s *Search) Meets(ctx context.Context, e *Effect) Touch {
	aimed := *e
	aimed.Rows, aimed.Given = e.State.Arranged().Rows, e.State.Arranged().Given
	aimed.Rows = append(aimed.Rows, e.Subject.Row)
	t := s.test(ctx, &aimed, []Touch{s.readTouch(e, e.Subject.Row, nil)})[0]
	if e.Op == record.Insert { // members sign what they add
		t.Names = t.Names || e.Actor.Actor == record.Member && e.Subject.Table.Tenancy != nil && len(s.signed(e.Subject, e.Actor)) > 0
	}
	return t
}

func asJSON(t *owners.Table, cells act.Cells) string {
	fields := map[string]json.RawMessage{}
	for name, text := range cells {
		kind := t.Column(name).Type
		if fields[name] = []byte(text); !json.Valid(fields[name]) || kind.Category != "A" && !strings.HasPrefix(kind.Base, "json") {
			fields[name], _ = json.Marshal(text) // strings always marshal
		}
	}
	raw, _ := json.Marshal(fields) // each field is valid
	return string(raw)
}

// gotten gives the marks that an effect's actor got: in the answer, or copied into a row that they can read, with that row's subject.
func (s *Search) gotten(ctx context.Context, e *Effect) (marks []string, copiedTo map[string]*Subject) {
	marks, copiedTo = fixture.MarksIn(e.Told()), map[string]*Subject{}
	for _, t := range e.Touches {
		if t.Side != Own || t.Op == record.Delete || t.Subject.Row == nil || !e.Actor.Actor.Outsider() {
			continue
		}
		for _, name := range t.Columns {
			if t.Subject.Table.LinkOn(name) != nil {
				continue
			}
			for _, mark := range fixture.MarksIn(t.New[name]) {
				if !slices.Contains(marks, mark) && s.Cell(ctx, t.Subject, record.Select, s.World.Owner, nil).Allowed() {
					marks, copiedTo[mark] = append(marks, mark), t.Subject
				}
			}
		}
	}
	return marks, copiedTo
}

// shown gives the rows whose marks are in an answer, and which the actor did not send. Where a mark stands in several rows,
// as a key does, it counts for those of the tables that were read.
func (s *Search) shown(ctx context.Context, e *Effect, reads []*Subject) []Touch {
	var sent []string
	for _, m := range e.Moves {
		sent = append(sent, m.Marks()...)
	}
	marks, copiedTo := s.gotten(ctx, e)
	var touches []Touch
	for _, mark := range ordered.Distinct(marks) {
		if slices.Contains(sent, mark) {
			continue
		}
		cells := s.sources(mark, e.State, reads)
		known := slices.ContainsFunc(cells, func(c Cell) bool { return s.knows(ctx, e, c) })
		for _, c := range upTo(cells, 1) {
			if c.Row.Table.ByPath() && !strings.Contains(e.Told(), c.Row.Values[c.Column].Text) {
				continue // every file of a user has their id
			}
			i := slices.IndexFunc(touches, func(t Touch) bool { return t.Row == c.Row && t.Known == known })
			if i < 0 {
				i, touches = len(touches), append(touches, s.readTouch(e, c.Row, nil))
			}
			if t := &touches[i]; t.Mark == "" || c.Row.Table.LinkOn(c.Column) == nil {
				t.Mark, t.CopiedTo = mark, copiedTo[mark]
			}
			touches[i].Known, touches[i].Columns = known, ordered.Add(touches[i].Columns, c.Column)
		}
	}
	for _, t := range slices.Clone(touches) { // a view that shows a row shows those of its columns too that can hold no mark
		for _, name := range e.Last().Columns {
			source := s.book.Source(refs.Col(e.Last().Relation, name))
			unmarked := source.Relation == t.Row.Table.Relation && len(t.Row.Values.Only(source.Name).Marks()) == 0
			if !unmarked || s.knows(ctx, e, Cell{t.Row, source.Name}) {
				continue
			}
			i := slices.IndexFunc(touches, func(other Touch) bool { return other.Row == t.Row && !other.Known })
			if i < 0 {
				t.Known, t.Columns = false, nil
				i, touches = len(touches), append(touches, t)
			}
			touches[i].Columns = ordered.Add(touches[i].Columns, source.Name)
		}
	}
	return touches
}

// sources gives the cells that a mark may have come from, the likeliest first.
func (s *Search) sources(mark string, st State, reads []*Subject) []Cell {
	all := s.cells[mark]
	for _, one := range st {
		if strings.Contains(one.Value().Text, mark) {
			all = append(slices.Clip(all), Cell{one.Row, one.Column})
		}
	}
	var origins, references, unread []Cell
	for _, c := range all {
		read := slices.ContainsFunc(reads, func(u *Subject) bool { return u.Table == c.Row.Table })
		inPath := c.Row.Table.ByPath() && strings.Contains(mark, "-") // an id in a file's name
		own := c.Row.Table.LinkOn(c.Column) == nil && !inPath
		switch {
		case s.holder(c.Row) == nil:
		case read && own:
			origins = append(origins, c)
		case read:
			references = append(references, c)
		case own:
			unread = append(unread, c)
		}
	}
	return slices.Concat(origins, references, unread)
}

// knows reports whether an effect's actor can read a cell in its own table, in the effect's state.
func (s *Search) knows(ctx context.Context, e *Effect, c Cell) bool {
	u, actor := s.holder(c.Row), e.Actor
	if c.Row.Person == actor && (u.Table == s.model.Users || actor.Actor.Outsider()) && u.Owned() {
		return true
	}
	if actor.Actor == record.Stranger {
		actor = s.World.Stranger
	}
	if u.Row == nil || !u.Served || !slices.Contains(granted(u.Relation, actor).Select, c.Column) {
		return false
	}
	return u.Bucket != nil && u.Bucket.Public || s.Cell(ctx, u, record.Select, actor, e.State).Allowed()
}
