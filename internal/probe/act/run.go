package act

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/record"
)

// Result is what came of the last move of a path.
type Result struct {
	Path
	Answer  []string // the rows that it gave, with a tab between their fields
	Count   int64    // the rows that it says it read or wrote
	Changes []Change
	Failure *pgconn.PgError // its error, or that of what came before it
	Detail  string          // the same, with no value of a stored row in it
	Unready bool            // it was never sent, since the set-up or an earlier move failed
	Unsure  bool            // something outside the project's rules decided it: a time limit, a call out, or a stand-in's answer
}

// Code gives the SQLSTATE of the failure, if there was one.
func (r Result) Code() string {
	if r.Failure == nil {
		return ""
	}
	return r.Failure.Code
}

// Told gives all that the API would pass on: the answer, or the words of the last move's error.
func (r Result) Told() string {
	if f := r.Failure; f != nil && !r.Unready && !r.Unsure {
		return f.Message + "\n" + f.Detail + "\n" + f.Hint
	}
	return strings.Join(r.Answer, "\n")
}

// Raised reports whether the project's own code raised the failure on purpose.
func (r Result) Raised() bool {
	return r.Failure != nil && !r.Unsure && slices.Contains([]string{"exec_stmt_raise", "exec_stmt_assert"}, r.Failure.Routine)
}

// Cells are the columns of a row that are not null, as JSON prints them.
type Cells map[string]string

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cells) UnmarshalJSON(raw []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(raw, &fields); err != nil || fields == nil {
		return err
	}
	*c = Cells{}
	for name, field := range fields {
		var text string
		if json.Unmarshal(field, &text) != nil {
			text = string(field)
		}
		if string(field) != "null" {
			(*c)[name] = text
		}
	}
	return nil
}

// Change is one row that was added, changed or deleted. Its cells may be a stored row's, so they never go into a record.
type Change struct {
	Table    *owners.Table
	Op       record.Op
	Depth    int // 1 for the statement's own doing, and more for a trigger's
	Old, New Cells
	Emptied  bool // it was deleted by a truncate
}

// Columns gives those whose values differ.
func (c Change) Columns() []string {
	both := maps.Clone(c.New)
	if both == nil {
		both = Cells{}
	}
	maps.Copy(both, c.Old)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
		before, was := c.Old[name]
		after, is := c.New[name]
		return before == after && was == is
	})
}

// curtain marks, among the results, where the set-up ends and the last move begins.
const curtain = "show role"

// Run sends the moves of a path, and undoes them.
func (s *Stage) Run(ctx context.Context, path Path) Result {
	if path.Last().Quiet { // the stage's own switch does as well, unless a foreign key or a trigger that has none is in the way
		r := s.run(ctx, path, switchOff)
		if r.Failure == nil || r.Failure.Where == "" && r.Code() != "23503" {
			return r
		}
	}
	return s.run(ctx, path, quiet)
}

func (s *Stage) run(ctx context.Context, path Path, quieting string) Result {
	layers, statements := s.arrange(path)
	for i, m := range path.Moves {
		scene := s.Scene(m, i)
		if at := slices.Index(scene.Before, quiet); at >= 0 {
			scene.Before[at] = quieting
		}
		if statements = slices.Concat(statements, scene.Before, scene.Become); i == len(path.Moves)-1 {
			if statements = append(statements, "set local pgassay.changes = ''"); m.Function != nil { // the next call is often by the same caller
				layers, statements = append(layers, strings.Join(statements, ";\n")), nil
			}
			statements = append(statements, curtain)
			// The rollback does the rest.
			scene.After = slices.DeleteFunc(scene.After, func(statement string) bool { return statement != callIn[0] })
		}
		statements = slices.Concat(statements, []string{scene.Statement}, scene.After)
		layers, statements = append(layers, strings.Join(statements, ";\n")), nil
	}
	key := sha256.Sum256([]byte(strings.Join(layers, ";")))
	result, known := s.answers[key]
	if !known {
		result = s.send(ctx, layers[:len(layers)-1], layers[len(layers)-1])
	}
	if s.answers != nil && len(result.Answer)+len(result.Changes) <= maxRemembered {
		s.answers[key] = result
	}
	result.Path = path
	return result
}

// maxRemembered bounds the rows of a result that is kept.
const maxRemembered = 1000

// Remembering runs work during which nothing but its paths changes the database. So each needs to be sent only once,
// and what one path starts with can stay in force for the next.
func (s *Stage) Remembering(ctx context.Context, work func()) {
	s.answers = map[[sha256.Size]byte]Result{}
	s.layers.Hold(ctx, true, work)
	s.answers = nil
}

func (s *Stage) send(ctx context.Context, layers []string, last string) Result {
	attempt, failure := s.try(ctx, layers, last+";\nshow pgassay.changes")
	results, result := attempt.Results, Result{Failure: failure}
	start := pastCurtain(results)
	if failure != nil {
		turnedAway := s.preRequest != nil && strings.Contains(failure.Where, s.preRequest.Name+"(")
		result.Unready = start == 0 && !turnedAway || failure.Code == "24000" // the cursor found no row
		result.Detail, result.Unsure = s.Describe(failure), failure.Code == "" || s.outbound(failure) || interrupted(failure.Code)
	} else {
		result.Count, result.Changes = results[start].CommandTag.RowsAffected(), s.changes(results[len(results)-1].Rows[0][0])
		for _, row := range fields(results[start]) {
			result.Answer = append(result.Answer, strings.Join(row, "\t"))
		}
	}
	if len(attempt.MadeUp) > 0 {
		result.Unsure, result.Detail = true, "it needs the real extension "+attempt.MadeUp[0]+", which is not installed here"
	}
	return result
}

// To set session_replication_role throws away every cached plan, so the stage's own switch for triggers is used where it will do.
const quiet, switchOff = "set local session_replication_role = replica", "set local pgassay.triggers = 'off'"

var cheaply = strings.NewReplacer(fixture.TriggersOff+";\n", switchOff+";", ";\n"+fixture.TriggersOn, ";set local pgassay.triggers = 'on'")

// Arrange gives the statements that come before a path's moves on this stage.
func (s *Stage) Arrange(path Path) []string {
	layers, settle := s.arrange(path)
	return append(layers, settle...)
}

// arrange gives those statements as layers, and apart from them those that keep what they defer from being taken for a move's doing.
func (s *Stage) arrange(path Path) (layers, settle []string) {
	if waking := s.World.Wake(path.rows()...); len(waking) > 0 {
		layers = []string{strings.Join(waking, ";\n")}
	}
	for _, statement := range path.Given {
		layers = append(layers, cheaply.Replace(statement))
	}
	if s.deferred && len(layers) > 0 {
		settle = callIn
	}
	return layers, settle
}

// rows gives every row that a path names.
func (p Path) rows() []*fixture.Row {
	rows := slices.Clone(p.Rows)
	for _, m := range p.Moves {
		rows = append(rows, m.Values.Rows()...)
	}
	return rows
}

// interrupted reports whether a statement was stopped from outside, by a time limit or a lock.
func interrupted(code string) bool {
	return slices.Contains([]string{"40", "55", "57"}, code[:min(2, len(code))]) && code != "55000"
}

func (s *Stage) changes(log []byte) []Change {
	var entries []json.RawMessage
	if len(log) > 0 {
		s.Fatal(json.Unmarshal([]byte("["+string(log[1:])+"]"), &entries))
	}
	var changes []Change
	for _, entry := range entries {
		var oid uint32
		var c Change
		s.Fatal(json.Unmarshal(entry, &[]any{&oid, &c.Op, &c.Depth, &c.Old, &c.New}))
		if c.Table, c.Emptied = s.tables[oid], c.Op == "truncate"; c.Emptied {
			c.Op = record.Delete
		}
		// What counts of two updates of one row is where it ends up.
		again := func(earlier Change) bool {
			return earlier.Table == c.Table && earlier.Depth == c.Depth && maps.Equal(earlier.New, c.Old)
		}
		if i := slices.IndexFunc(changes, again); i >= 0 && c.Op == record.Update {
			changes[i].New = c.New
		} else if c.Table != nil {
			changes = append(changes, c)
		}
	}
	return changes
}

// exec runs statements and undoes them. It gives the results of those that ran, and the error that stopped the rest.
func (s *Stage) exec(ctx context.Context, statements ...string) ([]*pgconn.Result, *pgconn.PgError) {
	attempt, failure := s.try(ctx, nil, strings.Join(statements, ";\n"))
	return attempt.Results, failure
}

// try is exec for statements that come after some layers.
func (s *Stage) try(ctx context.Context, layers []string, last string) (conn.Attempt, *pgconn.PgError) {
	if s.err != nil || s.Late() {
		return conn.Attempt{}, &pgconn.PgError{Message: "not tried"}
	}
	attempt, err := s.layers.Try(ctx, layers, last)
	if !s.Fatal(attempt.Failure) {
		s.err = err
	}
	if err = cmp.Or(attempt.Failure, err); err == nil {
		return attempt, nil
	}
	failure := &pgconn.PgError{Message: err.Error()}
	errors.As(attempt.Failure, &failure)
	return attempt, failure
}

// Ask runs statements as the observer, and undoes them. It gives the rows of the last.
func (s *Stage) Ask(ctx context.Context, statements ...string) ([][][]byte, error) {
	results, failure := s.exec(ctx, statements...)
	if failure != nil {
		return nil, errors.New(s.Describe(failure))
	}
	return results[len(results)-1].Rows, nil
}

// Around gives the rows of an observer's query before and after the moves of a path, and undoes those. It gives none when any fails.
func (s *Stage) Around(ctx context.Context, path Path, query string) (before, after [][]string) {
	layers, statements := s.arrange(path)
	statements = append(statements, curtain, query)
	for i, m := range path.Moves {
		scene := s.Scene(m, i)
		statements = slices.Concat(statements, scene.Before, scene.Become, []string{scene.Statement}, scene.After)
	}
	attempt, failure := s.try(ctx, layers, strings.Join(append(statements, query), ";\n"))
	if failure != nil {
		return nil, nil
	}
	return fields(attempt.Results[pastCurtain(attempt.Results)]), fields(attempt.Results[len(attempt.Results)-1])
}

// pastCurtain gives the place of the first result after the curtain, or 0 when that was not reached.
func pastCurtain(results []*pgconn.Result) int {
	return 1 + slices.IndexFunc(results, func(r *pgconn.Result) bool { return r.CommandTag.String() == "SHOW" })
}

func fields(result *pgconn.Result) [][]string {
	rows := make([][]string, len(result.Rows))
	for i, row := range result.Rows {
		for _, field := range row {
			rows[i] = append(rows[i], string(field))
		}
	}
	return rows
}

// Under runs work while some statements hold, and then undoes them. The error says why they could not be run.
func (s *Stage) Under(ctx context.Context, statements []string, work func()) error {
	var refused error
	session := s.layers.Bare(ctx)
	s.Fatal(session.Try(ctx, func() error {
		if _, refused = session.Exec(ctx, fixture.Quietly(statements...)); refused == nil {
			s.layers.Hold(ctx, false, work)
		}
		return refused
	}))
	return refused
}
