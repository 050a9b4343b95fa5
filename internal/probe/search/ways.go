package search

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// Way is a view or a function, through which a request may get at the rows of tables.
type Way struct {
	Object   string
	View     *catalog.Relation
	Function *catalog.Function
	Field    *Subject // the table whose rows the API hands to a function that it cannot call by itself, as a computed field
	Clues    *refs.Clues
	Reads    []*Subject // those that it names, or may name in SQL that it puts together
	Writes   bool
	Bypasses bool // somewhere in it, the caller's row level security does not apply
	Served   bool
	Helper   bool // policies call it
	Dynamic  bool // it puts SQL together at run time

	code      string // its own, and that of all it calls
	arguments [][]argument
	states    []State
	entitled  []standing
}

var (
	dynamicSQL = regexp.MustCompile(`(?i)\bexecute\b|query_to_xml`)
	limited    = regexp.MustCompile(`(?i)limit`)
	word       = regexp.MustCompile(`\w+`)
)

func (s *Search) findWays() {
	s.helpers, s.matches = map[*catalog.Function]bool{}, map[match]bool{}
	byName := map[string][]*Subject{}
	for _, u := range append([]*Subject{s.subjectOf(s.model.Users)}, s.Subjects...) {
		byName[strings.ToLower(u.Relation.Name)] = append(byName[strings.ToLower(u.Relation.Name)], u)
		for _, f := range s.book.Relation(u.Relation).Calls {
			s.helpers[f] = true
		}
	}
	var ways []*Way
	for _, view := range s.book.Catalog.Relations {
		if view.Definition != "" && !view.Platform && Reachable(view) {
			ways = append(ways, &Way{
				Object: view.Object(), View: view, Clues: s.book.Relation(view), Served: s.Stage.Serves(view.Schema), code: view.Definition,
			})
		}
	}
	for _, f := range s.book.Catalog.Functions {
		fired := f.Returns == "trigger" || f.Returns == "event_trigger"
		if !f.Platform && !f.Procedure && !fired && len(f.Callers) > 0 {
			ways = append(ways, &Way{
				Object: f.Object(), Function: f, Clues: s.book.Function(f), Served: s.Stage.Callable(f), Helper: s.helpers[f],
			})
		}
	}
	for _, way := range ways {
		if way.Field = s.fieldOf(way); way.Field != nil {
			way.Served, way.Reads, way.arguments = true, []*Subject{way.Field}, [][]argument{}
		}
		s.study(way, byName)
		if s.worthTrying(way) {
			s.Ways = append(s.Ways, way)
		}
	}
}

// fieldOf gives the table that a way is a computed field of, or nil.
func (s *Search) fieldOf(way *Way) *Subject {
	f := way.Function
	if f == nil || way.Served || len(f.Args) != 1 || !s.Stage.Finds(f.Schema) {
		return nil
	}
	takes := func(u *Subject) bool {
		return u.Relation.SQL == f.Args[0].Type.SQL && u.Served && u.Row != nil && !u.Relation.Platform
	}
	if i := slices.IndexFunc(s.Subjects, takes); i >= 0 {
		return s.Subjects[i]
	}
	return nil
}

// study fills in what a way's code reads and writes, and with whose rights. The subjects are given by their names in lower case.
func (s *Search) study(way *Way, byName map[string][]*Subject) {
	way.Bypasses = way.View != nil && !way.View.Invoker || len(way.Clues.Empties) > 0 // no policy applies to truncate
	way.Bypasses = way.Bypasses || s.setsClaim(way)
	way.Dynamic = s.says(way, dynamicSQL)
	for _, f := range way.Clues.Calls {
		way.code, way.Bypasses = way.code+"\n"+f.Body, way.Bypasses || f.Definer
	}
	way.Writes = len(way.Clues.Writes) > 0 || way.Dynamic && way.Function != nil && way.Function.Volatility == "volatile"
	for _, read := range way.Clues.Reads {
		way.Reads = append(way.Reads, s.byTable[read]...)
		way.Bypasses = way.Bypasses || read.Definition != "" && !read.Invoker
	}
	if way.Dynamic || len(way.Clues.Reads) == 0 { // its code may be no SQL that the parser knows
		for _, name := range word.FindAllString(strings.ToLower(way.code), -1) {
			way.Reads = append(way.Reads, byName[name]...)
		}
	}
	if way.Dynamic && len(way.Reads) == 0 {
		way.Reads = s.prey()
	}
	way.Reads = slices.DeleteFunc(ordered.Distinct(way.Reads), func(u *Subject) bool { return u.Row == nil })
}

// match is a pattern, and a function in whose body it was looked for.
type match struct {
	pattern  *regexp.Regexp
	function *catalog.Function
}

// says reports whether a way's code, or that of anything it calls, has one of some patterns.
func (s *Search) says(way *Way, patterns ...*regexp.Regexp) bool {
	for _, pattern := range patterns {
		if way.View != nil && pattern.MatchString(way.View.Definition) {
			return true
		}
		for _, f := range way.Clues.Calls {
			key := match{pattern, f}
			if _, known := s.matches[key]; !known {
				s.matches[key] = pattern.MatchString(f.Body)
			}
			if s.matches[key] {
				return true
			}
		}
	}
	return false
}

// worthTrying reports whether a way may give a caller more than the tables do, or Options names it.
func (s *Search) worthTrying(way *Way) bool {
	unserved := func(read *catalog.Relation) bool { return read.IsTable() && !s.Stage.Serves(read.Schema) }
	reaches := way.Bypasses || way.Served && slices.ContainsFunc(way.Clues.Reads, unserved)
	unservedHelper := way.Helper && !way.Served && !way.Writes
	return way.View != nil || reaches && !unservedHelper || slices.Contains(s.options.Named, way.Object)
}

// Setters gives the security definer functions that set a column.
func (s *Search) Setters(column refs.Term) []*catalog.Function {
	if s.setters == nil {
		s.setters = map[refs.Term][]*catalog.Function{}
		for _, f := range s.book.Catalog.Functions {
			for _, term := range s.book.Function(f).Assigned {
				if f.Definer {
					s.setters[term] = append(s.setters[term], f)
				}
			}
		}
	}
	return s.setters[column]
}

// prey gives what a function that runs any SQL is pointed at: the users, and one table of somebody's rows.
func (s *Search) prey() []*Subject {
	prey := []*Subject{s.subjectOf(s.model.Users)}
	owned := func(u *Subject) bool { return u.Row != nil && !u.Row.Dormant && u.Table.By != owners.Nobody }
	if i := slices.IndexFunc(s.Subjects, owned); i >= 0 {
		prey = append(prey, s.Subjects[i])
	}
	return prey
}

// TestsState reports whether a way goes by a column of a table that is no key or link, such as a flag that shares its row.
func (w *Way) TestsState(t *owners.Table) bool {
	return slices.ContainsFunc(w.Clues.Tested, func(term refs.Term) bool {
		return term.Relation == t.Relation && !t.LinkOrKey(term.Name)
	})
}

// tells reports whether a way only answers yes or no.
func (w *Way) tells() bool { return w.Function != nil && w.Function.Returns == "boolean" && !w.Writes }

// empties reports whether a way truncates a table, by its name or by a cascade.
func (w *Way) empties(table *catalog.Relation) bool {
	above := []*catalog.Relation{table}
	for i := 0; i < len(above) && len(w.Clues.Empties) > 0; i++ {
		if slices.Contains(w.Clues.Empties, above[i]) {
			return true
		}
		for _, key := range above[i].ForeignKeys {
			if key.To != nil {
				above = ordered.Add(above, key.To)
			}
		}
	}
	return false
}

// open reports whether an actor's role has the privilege to use a way.
func (w *Way) open(actor *fixture.Person) bool {
	if w.View != nil {
		return granted(w.View, actor).Allows(record.Select)
	}
	if actor.Head == nil {
		return slices.Contains(w.Function.Callers, catalog.Anon)
	}
	return slices.Contains(w.Function.Callers, catalog.Authenticated)
}

// call gives the trial of a way by an actor.
func (s *Search) call(way *Way, actor *fixture.Person, up setup) Trial {
	t := Trial{Attempt: record.TryCall, Op: record.Call, Way: way, Actor: actor, State: up.state}
	m := act.Move{Actor: actor, Op: record.Call, Function: way.Function}
	if way.View != nil {
		t.Attempt, t.Op = record.TryRead, record.Select
		m = act.Move{Actor: actor, Op: record.Select, Relation: way.View, Columns: granted(way.View, actor).Select}
	}
	if way.Field != nil {
		m.Relation, m.Where = way.Field.Relation, way.Field.Row.Key
	}
	var path act.Path
	var deletes []string
	for _, u := range way.Reads {
		if path.Rows = append(path.Rows, u.Row); up.alone && u.stored {
			deletes = append(deletes, "delete "+u.storedRows())
		}
	}
	if up.vacant != nil {
		deletes = append(deletes, up.vacant.Row.Delete())
	}
	if len(deletes) > 0 {
		path.Given = []string{fixture.Quietly(deletes...)}
	}
	path = path.Then(up.state.Arranged()).Then(up.mirror.Arranged())
	for i, p := range up.picks {
		if arg := way.arguments[i][p.choice]; !arg.omitted {
			value := arg.value
			if p.own {
				value = arg.own(actor)
			}
			m.Args, path.Rows = append(m.Args, act.Arg{Arg: way.Function.Args[i], Value: value}), append(path.Rows, arg.rows...)
		}
	}
	if len(up.state) > 0 {
		t.Attempt = record.TryInState
	}
	path.Moves = []act.Move{m}
	t.Paths = []act.Path{path}
	return t
}

// through sends a move to a view or a function. Its outcome is a first guess, which a control may overrule.
func (s *Search) through(ctx context.Context, t Trial, path act.Path) *Effect {
	e := &Effect{Trial: t, Result: s.Stage.Run(ctx, path), Outcome: record.Denied}
	if e.Code() == foreignKeyViolation && strings.Contains(e.Failure.Detail, "still referenced") {
		// It went ahead, and a row that nothing refers to would be gone.
		e.Result = s.Stage.Run(ctx, path.With(func(m *act.Move) { m.Quiet = true }))
	}
	e.Role = s.RoleIn(s.WayTenancy(t.Way), t.Actor)
	e.Touches = s.written(e)
	e.Touches = s.test(ctx, e, append(e.Touches, s.shown(ctx, e, t.Way.Reads)...))
	if e.Failure != nil { // an error that names a key tells next to nothing
		e.Touches = slices.DeleteFunc(e.Touches, func(t Touch) bool { return t.Side == Own || t.Known || t.OnlyKeys() })
	}
	switch {
	case len(e.Touches) > 0 || answered(e):
		if e.Outcome = record.Allowed; !t.scouting && len(e.Touches) > 0 {
			e.Presented = s.presented(ctx, e)
		}
	case e.Unsure || e.Unready:
		e.Outcome = record.Unknown
	}
	return e
}

// WayTenancy gives the membership whose members may have a say in what a way reaches.
func (s *Search) WayTenancy(way *Way) *owners.Membership {
	for _, u := range way.Reads {
		if u.Table.Tenancy != nil {
			return u.Table.Tenancy
		}
	}
	return s.tenancy(nil, cmp.Or(way.Clues, &refs.Clues{}))
}

// answered reports whether an answer is more than nothing, no or none.
func answered(e *Effect) bool {
	return slices.ContainsFunc(e.Answer, func(row string) bool {
		return !slices.Contains([]string{"", "f", "false", "null"}, strings.Trim(row, "0.,(){}[]\"\t"))
	})
}

// minToken is the length from which a value is not sent by chance.
const minToken = 6

// presented gives the values in a call's arguments that belong to another's row, are no keys of it, and that the caller cannot read.
// The key of a row that has an addressee counts too, when nobody could guess it.
func (s *Search) presented(ctx context.Context, e *Effect) []Cell {
	var cells []Cell
	var written []string
	for _, m := range e.Moves[:len(e.Moves)-1] {
		written = append(written, m.Marks()...)
	}
	for _, mark := range ordered.Distinct(e.Last().Marks()) {
		emptied := func(c Cell) bool { return e.State.on(c.Row)[c.Column].IsNull() }
		sources := slices.DeleteFunc(s.sources(mark, e.State, e.Way.Reads), emptied)
		known := func(c Cell) bool { return s.knows(ctx, e, c) }
		if len(sources) == 0 || slices.Contains(written, mark) {
			continue
		}
		c, t := sources[0], sources[0].Row.Table
		key := inKey(t, c.Column) && t.Column(c.Column).Type.Category != "S"
		secret := t.LinkOn(c.Column) == nil && !plainNumber(t, t.Column(c.Column)) && (!key || s.model.Random(t, t.Column(c.Column)))
		if secret && !slices.ContainsFunc(sources, known) {
			cells = append(cells, c)
		}
	}
	for _, arg := range e.Last().Args { // a token that a trigger made has no mark
		for _, u := range e.Way.Reads {
			for _, column := range free(u.Table) {
				held, c := u.Row.Values[column.Name], Cell{u.Row, column.Name}
				if held.SQL == "" && len(held.Text) >= minToken && held.Text == arg.Value.Text && !s.knows(ctx, e, c) {
					cells = append(cells, c)
				}
			}
		}
	}
	return cells
}
