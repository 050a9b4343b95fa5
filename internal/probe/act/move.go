package act

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// The roles that a move can take in place of its actor's.
const (
	Observer = "none" // the session's own, which row level security does not bind
	Service  = "service_role"
)

// Move is one request. One on auth.users goes to the Auth service: an insert signs up, and an update sets the user's metadata.
type Move struct {
	Actor    *fixture.Person
	Op       record.Op
	Relation *catalog.Relation
	Function *catalog.Function // with a Relation, it is a computed field of the row that Where finds
	Args     []Arg             // of a call; one that is left out takes its default
	Columns  []string          // those that a select asks for
	Where    fixture.Values    // finds the rows of a select, an update or a delete
	Named    fixture.Values    // what Storage or Realtime knows that row by
	Values   fixture.Values    // what an insert or an update writes
	// Blind makes an update or a delete read no column, so that the select policy does not apply. The API cannot send it.
	Blind  bool
	Claims fixture.Claims // what the request carries besides the actor's usual token
	Fresh  bool           // the token is issued anew, after what went before
	Role   string
	Quiet  bool // with triggers and foreign keys off
}

// Arg is one argument of a call.
type Arg struct {
	*catalog.Arg
	Value fixture.Value
}

// Path is requests that follow each other, after what the observer has arranged.
type Path struct {
	Rows  []*fixture.Row // those that it is about. Dormant ones are made first
	Given []string       // the observer's statements
	Moves []Move
}

// Last gives the move whose effect counts.
func (p Path) Last() Move { return p.Moves[len(p.Moves)-1] }

// Then gives a path that goes on with another, whose arrangements are made at the start too.
func (p Path) Then(next Path) Path {
	return Path{slices.Concat(p.Rows, next.Rows), slices.Concat(p.Given, next.Given), slices.Concat(p.Moves, next.Moves)}
}

// With gives a copy of a path whose last move is changed.
func (p Path) With(change func(*Move)) Path {
	p.Moves = slices.Clone(p.Moves)
	change(&p.Moves[len(p.Moves)-1])
	return p
}

// Object gives what a move is sent to, as records name it.
func (m Move) Object() string {
	if m.Function != nil {
		return m.Function.Object()
	}
	return m.Relation.Object()
}

// Schema gives the schema of what a move is sent to.
func (m Move) Schema() string {
	if m.Relation == nil {
		return m.Function.Schema
	}
	return m.Relation.Schema
}

// ToAuth reports whether a move goes to the Auth service.
func (m Move) ToAuth() bool { return m.Relation != nil && m.Relation.Object() == catalog.AuthUsers }

// Marks gives the marks that a move sends, which its actor must have known.
func (m Move) Marks() []string {
	marks := slices.Concat(m.Values.Marks(), m.Where.Marks(), fixture.MarksIn(fmt.Sprint(m.Claims)))
	for _, arg := range m.Args {
		marks = append(marks, fixture.MarksIn(arg.Value.Text+" "+arg.Value.SQL)...)
	}
	return marks
}

// maxAnswer bounds the rows that are read from a view or a whole table.
const maxAnswer = 5000

// Statement gives a move's SQL. A blind write to a table finds its row by a cursor, which the observer opens.
func (m Move) Statement(cursor string) string {
	where := ""
	switch {
	case m.Blind && m.Relation.IsTable():
		where = " where current of " + cursor
	case !m.Blind && len(m.Where) > 0:
		where = " where " + m.Where.Condition(m.Relation)
	}
	switch m.Op {
	case record.Insert:
		return m.Values.Insert(m.Relation)
	case record.Update:
		return fmt.Sprintf("update %s set %s%s", m.Relation.SQL, m.Values.Assignments(m.Relation), where)
	case record.Delete:
		return "delete from " + m.Relation.SQL + where
	case record.Call:
		if m.Relation != nil {
			return fmt.Sprintf("select %s(found) from %s found%s", m.Function.SQL, m.Relation.SQL, where)
		}
		return "select " + m.call()
	}
	columns := "*"
	if len(m.Columns) > 0 && len(m.Columns) < len(m.Relation.Columns) {
		columns = m.Relation.ColumnList(m.Columns)
	}
	return fmt.Sprintf("select %s from %s%s", columns, m.Relation.SQL, cmp.Or(where, fmt.Sprint(" limit ", maxAnswer)))
}

func (m Move) call() string {
	positional := slices.ContainsFunc(m.Function.Args, func(arg *catalog.Arg) bool { return arg.Name == "" || arg.Variadic })
	parts := make([]string, len(m.Args))
	for i, arg := range m.Args {
		parts[i] = "(" + arg.Value.SQL + ")::" + arg.Type.SQL
		if arg.Type.Category == "P" {
			parts[i] = "(" + arg.Value.SQL + ")::text"
		}
		switch {
		case arg.Variadic:
			parts[i] = "variadic " + parts[i]
		case !positional:
			parts[i] = pgx.Identifier{arg.Name}.Sanitize() + " => " + parts[i]
		}
	}
	return m.Function.SQL + "(" + strings.Join(parts, ", ") + ")"
}

// callIn makes the checks that would wait for a commit.
var callIn = []string{"set constraints all immediate", "set constraints all deferred"}

// Scene is a move as plain SQL. The observer runs Before and After, and the actor what lies between.
type Scene struct {
	Before    []string // opens the cursor, and signs the actor in
	Become    []string
	Statement string
	After     []string
}

// Scene gives the statements of a move, which is the nth of its path.
func (s *Stage) Scene(m Move, n int) Scene {
	cursor := fmt.Sprint("target", n+1)
	scene := Scene{Statement: m.Statement(cursor)}
	if m.ToAuth() {
		scene.Before = []string{fixture.NoClaims}
		return scene
	}
	if m.Relation != nil {
		scene.Before = refreshes(m.Relation, 0)
	}
	for _, read := range s.World.Model.Book.Function(m.Function).Reads {
		scene.Before = append(scene.Before, refreshes(read, 0)...)
	}
	scene.Before = ordered.Distinct(scene.Before)
	if m.Blind && m.Relation.IsTable() {
		where := cmp.Or(m.Where.Condition(m.Relation), "true")
		if m.Relation.Kind == catalog.PartitionedTable {
			where = "(" + where + ") is not distinct from true" // a cursor must scan every partition that the write does
		}
		declare := fmt.Sprintf("declare %s cursor for select from %s where %s for update", cursor, m.Relation.SQL, where)
		scene.Before = append(scene.Before, declare, "move "+cursor)
	}
	if m.Quiet {
		scene.Before = append(scene.Before, quiet)
	}
	claims, signIn := m.Claims, s.World.SignIn
	if m.Role == Service {
		claims = fixture.Claims{"jwt/role": Service}
	}
	if m.Fresh && s.tokensChange {
		signIn = s.World.Refresh
	}
	scene.Before = append(scene.Before, signIn(m.Actor, claims)+s.requestSettings(m))
	scene.Become = []string{"set local role " + pgx.Identifier{cmp.Or(m.Role, m.Actor.DatabaseRole())}.Sanitize()}
	if s.MayChangeRole(m) {
		scene.Become = append(scene.Become, "select set_config('role', current_setting('request.jwt.claims')::jsonb ->> 'role', true)")
	}
	if s.preRequest != nil && (m.Role == "" || m.Role == Service) && !slices.Contains(catalog.PlatformSchemas, m.Schema()) {
		scene.Become = append(scene.Become, "select "+s.preRequest.SQL+"()")
	}
	if s.deferred {
		scene.After = slices.Clone(callIn)
	}
	scene.After = append(scene.After, "reset role")
	for _, path := range slices.Sorted(maps.Keys(m.Claims)) { // a setting outlives the request that set it
		if name, isSetting := strings.CutPrefix(path, refs.Setting+"/"); isSetting && strings.Contains(name, ".") {
			scene.After = append(scene.After, fmt.Sprintf("select set_config(%s, '', true)", fixture.Quote(name)))
		}
	}
	return scene
}

// MayChangeRole reports whether a move runs as whichever role the hook puts in its actor's new token.
func (s *Stage) MayChangeRole(m Move) bool {
	return m.Fresh && len(s.HookRoles) > 0 && m.Role == "" && m.Actor.Head != nil
}

// requestSettings gives the rest of what PostgREST sets, as further columns of a select.
func (s *Stage) requestSettings(m Move) string {
	var schemas []string
	for _, schema := range ordered.Distinct(append([]string{m.Schema()}, s.extraPath...)) {
		schemas = append(schemas, pgx.Identifier{schema}.Sanitize())
	}
	const settings = "set_config('request.method', '%s', true), set_config('request.path', %s, true), set_config('search_path', %s, true)"
	return fmt.Sprintf(",\n  "+settings,
		m.method(), fixture.Quote(m.resource()), fixture.Quote(strings.Join(schemas, ", ")))
}

// maxNesting bounds a walk down views that are built on views.
const maxNesting = 8

// refreshes gives the statements that bring up to date the materialized views that a relation is, or is built on.
func refreshes(relation *catalog.Relation, depth int) []string {
	var statements []string
	for _, source := range relation.Reads {
		if depth < maxNesting {
			statements = append(statements, refreshes(source, depth+1)...)
		}
	}
	if relation.Kind == catalog.MaterializedView {
		statements = append(statements, fixture.Quietly("refresh materialized view "+relation.SQL))
	}
	return ordered.Distinct(statements)
}
