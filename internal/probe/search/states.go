package search

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// Setting is one column of a marked row, at another value than it has.
type Setting struct {
	Row    *fixture.Row
	Column string
	Values fixture.Values // the column's, and those that a check demands along with it
	Actors bool           // the column names the actor
	Alike  bool           // it is a path that starts like one of the stranger's
}

func setting(row *fixture.Row, column string, value fixture.Value) Setting {
	return Setting{Row: row, Column: column, Values: fixture.Values{column: value}}
}

func (one Setting) term() refs.Term { return refs.Col(one.Row.Table.Relation, one.Column) }

func (one Setting) onLink() bool { return one.Row.Table.LinkOn(one.Column) != nil }

// Value gives the column's value.
func (one Setting) Value() fixture.Value { return one.Values[one.Column] }

// Was gives the value that the column starts with.
func (one Setting) Was() fixture.Value { return one.Row.Values[one.Column] }

// Condition gives a setting as SQL over its row, with no minted value in it.
func (one Setting) Condition() string {
	column, value := one.Row.Table.Column(one.Column), one.Value()
	switch {
	case one.Actors:
		return column.SQL + " = auth.uid()"
	case value.Amendment() != "" && len(fixture.MarksIn(value.Amendment())) == 0:
		return column.SQL + "::jsonb @> " + value.Amendment()
	case one.Row.Table.ByPath() && strings.Contains(value.Text, "/") && len(fixture.MarksIn(value.Text)) > 0:
		return column.SQL + " like " + fixture.Quote(fixture.ReplaceMarks(value.Text, "%"))
	case len(fixture.MarksIn(value.SQL)) > 0 || strings.HasPrefix(value.SQL, "array_fill"):
		return column.SQL + " is not null"
	case column.Type.Category == "B" && !value.IsNull():
		return column.SQL + " = " + value.Text
	}
	return one.Values.Only(one.Column).Condition(one.Row.Table.Relation)
}

// State is settings that hold together.
type State []Setting

// Within gives a state in words. A column of another table than the subject's has that table's name before it.
func (st State) Within(u *Subject) string {
	parts := make([]string, len(st))
	for i, one := range st {
		if parts[i] = one.Condition(); u == nil || one.Row.Table != u.Table {
			parts[i] = one.Row.Table.Name + "." + parts[i]
		}
	}
	return strings.Join(parts, " and ")
}

func (st State) String() string { return st.Within(nil) }

// key tells states apart, also those that differ only in a minted value.
func (st State) key() string {
	var parts []string
	for _, one := range st {
		parts = append(parts, fmt.Sprintf("%p %s", one.Row, one.Values.Assignments(one.Row.Table.Relation)))
	}
	return strings.Join(parts, ", ")
}

// Aged reports whether a state moves a time into the past.
func (st State) Aged() bool {
	return slices.ContainsFunc(st, func(one Setting) bool { return one.Value().SQL == lastYear.SQL })
}

// missedBy reports whether some requests looked into none of the tables that a state is about.
func (st State) missedBy(scans act.Scans) bool {
	return !slices.ContainsFunc(st, func(one Setting) bool { return !scans.Missed(one.Row.Table.Relation) })
}

// Arranged gives the path on which the observer puts the rows in a state.
func (st State) Arranged() act.Path {
	var path act.Path
	merged := map[*fixture.Row]fixture.Values{}
	for _, one := range st {
		path.Rows, merged[one.Row] = ordered.Add(path.Rows, one.Row), merged[one.Row].With(one.Values)
	}
	var updates []string
	for _, row := range slices.Clone(path.Rows) {
		updates, path.Rows = append(updates, row.Update(merged[row])), append(path.Rows, merged[row].Rows()...)
	}
	if len(updates) > 0 {
		path.Given = []string{fixture.Untriggered(updates...)}
	}
	return path
}

// on gives the values that a state gives one row.
func (st State) on(row *fixture.Row) fixture.Values {
	values := fixture.Values{}
	for _, one := range st {
		if one.Row == row {
			values = values.With(one.Values)
		}
	}
	return values
}

// holding gives a row as it is in a state.
func (st State) holding(row *fixture.Row) *fixture.Row {
	held := *row
	held.Values, held.Key = row.Values.With(st.on(row)), row.Key.With(st.on(row).Only(row.Key.Names()...))
	return &held
}

// maxValues bounds the values that are tried for one column, and maxStates the states for one operation.
const maxValues, maxStates = 12, 40

// States lists the other states of the owner's rows that an operation's policies, or a condition of Options, could tell apart.
func (s *Search) States(ctx context.Context, u *Subject, op record.Op) []State {
	if states, done := u.states[op]; done {
		return states
	}
	own := s.Deciding(u, op, s.World.Owner.DatabaseRole(), catalog.Anon)
	all := []*refs.Clues{own, s.book.Expression(u.Relation, s.options.Conditions[u.Relation.Object()]...)}
	for _, read := range own.Reads { // a lookup of a parent passes through the parent's own read policies
		isParent := slices.ContainsFunc(u.Table.Links, func(l *owners.Link) bool { return l.To != u.Table && l.To == s.model.Of(read) })
		if parent := s.subjectOf(s.model.Of(read)); parent != nil && (isParent || u.Bucket != nil) {
			all = append(all, s.Deciding(parent, record.Select, catalog.Authenticated))
		}
	}
	clues := refs.Join(all...)
	var states []State
	s.World.Afresh(sharedLane, func() {
		states = s.statesIn(ctx, clues, clues.Terms, func(t *owners.Table) *fixture.Row {
			row := s.World.Has(t, s.World.Owner)
			switch {
			case t == u.Table && t.Platform:
				return nil
			case t == u.Table:
				return u.Row
			case row == nil || row.Dormant || t.By == owners.Nobody:
				return nil
			case t.Membership != nil && !t.Personal || !related(u, t):
				return nil
			}
			return row
		})
		if u.Relation.Platform {
			return
		}
		for _, st := range s.solutions(ctx, u, op) {
			same := func(other State) bool { return Covered(st, []State{other}) && len(st) == len(other) }
			if op == record.Insert { // the stranger's own rows are sent with the first few
				states = slices.Insert(slices.DeleteFunc(states, same), 0, st)
			} else if !slices.ContainsFunc(states, same) {
				states = append(states, st)
			}
		}
	})
	for _, extension := range own.Constants(refs.Col(u.Relation, "extension")) {
		if u.Topic != "" && extension != u.Row.Values["extension"].Text { // presence may have a policy of its own
			states = append(states, State{setting(u.Row, "extension", fixture.Literal(extension))})
		}
	}
	if u.Bucket != nil {
		s.World.Afresh(statesLane, func() { states = append(states, s.fileStates(u, op, own)...) })
	}
	u.states[op] = states
	return states
}

// related reports whether a table's row may say something about a subject's: it stands above it, hangs on it, or describes its user.
func related(u *Subject, t *owners.Table) bool {
	above := []*owners.Table{u.Table}
	for i := 0; i < len(above); i++ {
		for _, l := range above[i].Links {
			if l.To != nil {
				above = ordered.Add(above, l.To)
			}
		}
	}
	beside := slices.ContainsFunc(t.Links, func(l *owners.Link) bool {
		describes := l.To != nil && !l.IsUser() && (t.UniqueOn(l.Columns...) || len(t.Links) == 1)
		return l.To == u.Table || describes && slices.Contains(above, l.To)
	})
	return u.Table.Platform || t.Personal || slices.Contains(above, t) || beside
}

// statesIn gives each other value of some columns on its own, and then one value of each at once. It leaves out what the checks refuse.
func (s *Search) statesIn(ctx context.Context, clues *refs.Clues, columns []refs.Term, rowOf func(*owners.Table) *fixture.Row) []State {
	var states []State
	var together State
	for i, term := range columns {
		t := s.model.Of(term.Relation)
		again := slices.ContainsFunc(columns[:i], func(other refs.Term) bool {
			return other.Kind == term.Kind && other.Relation == term.Relation && other.Name == term.Name
		})
		settable := term.Kind == refs.Column && t != nil && (!t.Platform || t.Account())
		if !settable || again || rowOf(t) == nil || len(states) >= maxStates {
			continue
		}
		row, first := rowOf(t), true
		if _, finds := row.Key[term.Name]; finds && !row.Dormant {
			continue
		}
		for _, value := range s.otherValues(row, t.Column(term.Name), clues.Constants(term)) {
			one, possible := s.possible(ctx, setting(row, term.Name, value))
			if !possible {
				continue
			}
			if states = append(states, State{one}); first && t.LinkOn(term.Name) == nil && !value.IsNull() {
				together, first = append(together, one), false
			}
		}
	}
	if len(together) > 1 {
		states = append(states, slices.Clone(together))
	}
	if len(together) > 2 { // one of the columns may have to stay as it is, as deleted_at does
		for i := range together {
			states = append(states, slices.Delete(slices.Clone(together), i, i+1))
		}
	}
	if chosen := slices.DeleteFunc(slices.Clone(together), befalls); len(chosen) > 1 && len(chosen) < len(together)-1 {
		states = append(states, chosen)
	}
	return states
}

func befalls(one Setting) bool { return hints.Lifecycle.In(one.Column) || hints.Ended.In(one.Column) }

// possible gives a setting with what the table's checks demand along with it, and whether they take it.
func (s *Search) possible(ctx context.Context, one Setting) (Setting, bool) {
	whole := one
	whole.Values = one.Values.With(s.companions(one.Row, one.Column, one.Value()))
	for _, candidate := range []Setting{one, whole}[:min(len(whole.Values), 2)] {
		statements := s.Stage.Arrange(State{candidate}.Arranged())
		key := strings.Join(statements, ";")
		if _, known := s.takes[key]; !known {
			_, err := s.Stage.Ask(ctx, statements...)
			s.takes[key] = err == nil
		}
		if s.takes[key] {
			return candidate, true
		}
	}
	return one, false
}

// companions gives the changes that a check may demand along with a column's: a date of publication that is filled in,
// an owner who is left out, or an end that moves with the start.
func (s *Search) companions(row *fixture.Row, name string, value fixture.Value) fixture.Values {
	t, along := row.Table, fixture.Values{}
	for _, check := range t.Checks {
		if !slices.Contains(check.Columns, name) || t.LinkOn(name) != nil && value.IsNull() {
			continue
		}
		for _, other := range check.Columns {
			_, finds := row.Key[other]
			column, now := t.Column(other), row.Values[other]
			times := column.Type.Category == "D" && t.Column(name).Type.Category == "D"
			switch {
			case other == name || finds || column.Generated:
			case times && !value.IsNull() && !now.IsNull() && !row.Values[name].IsNull():
				moved := fmt.Sprintf("%s + (%s::timestamptz - %s::timestamptz)", value.SQL, column.SQL, t.Column(name).SQL)
				along[other] = fixture.Value{SQL: moved}
			case !strings.Contains(strings.ToUpper(check.Expr), "NULL"):
			case !now.IsNull() && !column.NotNull:
				along[other] = fixture.Null
			case now.IsNull() && t.LinkOn(other) == nil:
				along[other] = s.World.Sample(t, column)
			case now.IsNull():
				along = along.With(s.naming(t.LinkOn(other), row.Person))
			}
		}
	}
	return along
}

// plenty is an amount that any check on a balance is content with.
const plenty = "9999"

var lastYear, nextYear = fixture.Value{SQL: "now() - interval '1 year'"}, fixture.Value{SQL: "now() + interval '1 year'"}

// otherValues lists the values of a column that some code could treat otherwise than the one that a row has.
func (s *Search) otherValues(row *fixture.Row, column *catalog.Column, constants []string) []fixture.Value {
	t, now := row.Table, row.Values[column.Name]
	if column.Generated || inKey(t, column.Name) && !strings.Contains("ES", column.Type.Category) {
		return nil
	}
	var values []fixture.Value
	listed := s.model.Choices(t, column)
	if t.LinkOn(column.Name) == nil || len(constants) > 0 {
		for _, constant := range slices.Concat(constants, listed) {
			values = append(values, fixture.As(column, strings.ReplaceAll(constant, "%", "x")))
			if n, err := strconv.Atoi(constant); err == nil && column.Type.Category == "N" {
				values = append(values, fixture.Literal(strconv.Itoa(n+1)), fixture.Literal(strconv.Itoa(n-1)))
			}
		}
		switch category := column.Type.Category; {
		case category == "D":
			if now.IsNull() {
				values = append(values, fixture.Value{SQL: "now()"})
			}
			values = append(values, lastYear, nextYear)
		case category == "R":
			values = append(values, fixture.Literal("(,)"), fixture.Literal("empty"))
		case len(listed) > 0:
		case category == "S" && len(constants) > 0:
			values = append(values, fixture.Literal("other"))
		case category == "N" && !t.UniqueOn(column.Name):
			values = slices.Insert(values, 0, fixture.Literal(plenty))
			values = append(values, limits(t, column)...)
		case now.IsNull() && len(values) == 0:
			values = append(values, s.World.Sample(t, column))
		}
	}
	if l := t.LinkOn(column.Name); l != nil && l.To != t && l.IsParent() && len(l.Columns) == 1 && now.IsNull() {
		if parent := s.naming(l, row.Person); parent != nil { // a check may have let it have only one of its parents
			values = append(values, parent[column.Name])
		}
	}
	for _, pair := range s.fields[refs.Col(t.Relation, column.Name)] {
		l, key := t.LinkOn(column.Name), pair[0].Key
		if l == nil || key != l.Within || strings.HasSuffix(key, refs.ByUser) { // the row stays its user's
			values = slices.Insert(values, 0, row.Amended(column.Name, key, pair[1].Name))
		}
	}
	was := s.unshared[Cell{row, column.Name}]
	if was.SQL != "" && !slices.ContainsFunc(values, func(v fixture.Value) bool { return v.Text == was.Text }) {
		values = slices.Insert(values, 0, was)
	}
	if !column.NotNull {
		values = append(values, fixture.Null)
	}
	same := func(v fixture.Value) bool { return v.SQL == now.SQL || v.Text != "" && v.Text == now.Text }
	return upTo(slices.DeleteFunc(ordered.Distinct(values), same), maxValues)
}

var upperLimit = regexp.MustCompile(`<= \(?(\d+)`)

// limits gives the most that a column's own checks let it hold.
func limits(t *owners.Table, column *catalog.Column) []fixture.Value {
	var values []fixture.Value
	for _, check := range t.Checks {
		if most := upperLimit.FindStringSubmatch(check.Expr); most != nil && slices.Equal(check.Columns, []string{column.Name}) {
			values = append(values, fixture.Literal(most[1]))
		}
	}
	return values
}

// AuthorStates gives the states in which a subject's row names a member, one for each user of the row whom an operation's
// policies ask about.
func (s *Search) AuthorStates(u *Subject, op record.Op, member *fixture.Person) []State {
	var states []State
	clues := s.Deciding(u, op, member.DatabaseRole())
	for _, l := range u.Table.Where((*owners.Link).IsUser) {
		_, finds := u.Row.Key[l.Columns[0]]
		once := u.Table.Personal && l == u.Table.Owner || u.Table.Membership != nil && l == u.Table.Membership.Member
		if values := s.naming(l, member); values != nil && !finds && !once && clues.Names(refs.Col(u.Table.Relation, l.Columns[0])) {
			states = append(states, State{{Row: u.Row, Column: l.Columns[0], Values: values, Actors: true}})
		}
	}
	return states
}

// unshare looks for a switch that lets strangers read the owner's row as it was made, and turns it off. The state that
// the row had is then tried like any other, so a row that starts shared is judged as one that was shared later.
func (s *Search) unshare(ctx context.Context, u *Subject) {
	if u.Row.Dormant || u.Table.By == owners.Nobody || !s.Try(ctx, s.read(u, s.World.Stranger)).Allowed() {
		return
	}
	defer clear(u.states)
	for _, st := range s.States(ctx, u, record.Select) {
		one := st[0]
		if len(st) > 1 || !s.mayWithdraw(u, one) || s.Try(ctx, s.Plain(u, record.Select, s.World.Stranger, st)).Outcome != record.Denied {
			continue
		}
		was := one.Was()
		if err := s.World.Amend(ctx, one.Row, one.Values); !s.Stage.Fatal(err) && err == nil {
			// A default that is no constant may have given it a stored row's value.
			if slices.Contains(s.model.Default(one.Row.Table, one.Row.Table.Column(one.Column)), was.Text) {
				was = fixture.Literal(was.Text)
			}
			s.unshared[Cell{one.Row, one.Column}] = was
			return
		}
	}
}

// mayWithdraw reports whether a setting may be how an owner keeps a row private, and is no state that rows fall into or that shares them.
func (s *Search) mayWithdraw(u *Subject, one Setting) bool {
	column, was, value := one.Row.Table.Column(one.Column), one.Was(), one.Value()
	named := s.Deciding(u, record.Select, catalog.Authenticated).Constants(one.term())
	singledOut := slices.Contains(named, value.Text) && !slices.Contains(named, was.Text)
	late := hints.Lifecycle.In(value.Text) && !hints.Private.In(value.Text) && singledOut
	switchedOn := value.Text == "true" && hints.Shared.In(one.Column) || value.Text == "false" && hints.Private.In(one.Column)
	shares := switchedOn || hints.Shared.In(value.Text)
	fallen := hints.Lifecycle.In(one.Column) && !hints.Private.In(one.Column) || hints.Lifecycle.In(was.Text) || hints.Private.In(was.Text)
	emptied := value.IsNull() && column.Type.Category != "D" || was.IsNull() && !strings.Contains("DBE", column.Type.Category)
	befallen := late || fallen
	return one.Row.Table.LinkOn(one.Column) == nil && !befallen && !shares && !emptied
}
