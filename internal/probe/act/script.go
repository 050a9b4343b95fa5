package act

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/base/text"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// Proof says how a script tells that the last move of a path had its effect. With no field set, the move gave a row.
type Proof struct {
	Mark    string   // its answer holds this
	Watch   string   // this query, which the observer runs before and after, gives something else
	Unlike  []string // it answers otherwise once the observer has run these
	Fails   string   // it raises an error with this SQLSTATE
	InError bool     // the mark is in the words of its error
	Refused bool     // the fault is that it has no such effect
}

// Needs gives the rows that a path touches, and those that the project's rules may consult about the owner or an actor.
func (s *Stage) Needs(path Path) []*fixture.Row {
	w := s.World
	rows, people := path.rows(), []*fixture.Person{w.Owner}
	for _, m := range path.Moves {
		people, rows = ordered.Add(people, m.Actor), append(rows, m.Where.Rows()...)
		for _, arg := range m.Args {
			rows = append(rows, w.Holding(arg.Value)...)
		}
	}
	for _, relation := range s.Consulted(path) {
		for _, person := range people {
			if row := w.Has(w.Model.Of(relation), person); row != nil && !row.Dormant {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// Consulted gives the tables that a path's moves may look up. A lookup passes through the policies of the table
// that it reads, which make lookups of their own.
func (s *Stage) Consulted(path Path) []*catalog.Relation {
	book := s.World.Model.Book
	all := []*refs.Clues{book.Function(s.World.Hook()), book.Function(s.preRequest)}
	for _, m := range path.Moves {
		all = append(all, book.Function(m.Function), book.Relation(m.Relation), book.Triggers(m.Relation))
	}
	reads := []*catalog.Relation{s.World.Model.Users.Relation}
	for _, clues := range all {
		reads = append(reads, clues.Reads...)
	}
	reads = ordered.Distinct(reads)
	for i := 0; i < len(reads); i++ {
		for _, next := range book.Relation(reads[i]).Reads {
			reads = ordered.Add(reads, next)
		}
	}
	return reads
}

// Script is a path as SQL that needs none of the world, in paragraphs that each have a comment.
type Script []paragraph

type paragraph struct {
	comment    string
	statements []string
}

// Sketch gives the script that Reproduce would try first, without trying it.
func (s *Stage) Sketch(path Path, proof Proof, who func(Move) string) Script {
	return s.script(s.World.Script(s.Needs(path)...), path, proof, who)
}

// Reproduce gives the shortest script that it can for a path, and whether that was seen to prove it.
func (s *Stage) Reproduce(ctx context.Context, path Path, proof Proof, who func(Move) string) (Script, bool) {
	var script Script
	for _, rows := range [][]*fixture.Row{s.Needs(path), slices.Concat(s.World.Live(), s.Needs(path))} {
		script = s.script(s.World.Script(rows...), path, proof, who)
		var moves []string
		for _, p := range script[2:] {
			moves = append(moves, p.statements...)
		}
		start := strings.Join(append([]string{s.wipe(path, rows)}, script[1].statements...), ";\n")
		attempt, failure := s.try(ctx, []string{start}, strings.Join(moves, ";\n"))
		results := attempt.Results
		if failure != nil && failure.Code == proof.Fails {
			return script, true
		}
		if failure == nil && proof.Fails == "" {
			if last := results[len(results)-1].Rows[0]; string(last[len(last)-1]) == "t" {
				return script, true
			}
		}
	}
	return script, false
}

// wipe gives the statement that takes the world's rows out of the tables that a script uses.
func (s *Stage) wipe(path Path, rows []*fixture.Row) string {
	model := s.World.Model
	tables := s.Consulted(path)
	for _, row := range s.World.Closure(rows) {
		triggers := model.Book.Triggers(row.Table.Relation)
		tables = append(append(tables, row.Table.Relation), slices.Concat(triggers.Writes, triggers.Reads)...)
	}
	var statements []string
	for _, relation := range ordered.Distinct(tables) {
		if t := model.Of(relation); t != nil && (!t.Platform || s.tables[t.OID] != nil || t.Object() == "auth.sessions") {
			tests := []string{"(found.*)::text ~* " + fixture.Quote(fixture.MarkPattern)}
			for _, row := range s.World.RowsOf(t) {
				if !row.Dormant && (!row.Adopted || t.Owner != nil) {
					tests = append(tests, row.Where())
				}
			}
			statement := fmt.Sprintf("delete from %s found where %s", t.SQL, strings.Join(tests, " or "))
			if len(t.PrimaryKey()) == 0 { // it refuses any delete if it is published, so its rows may have to stay
				statement = "do " + fixture.Quote("begin "+statement+"; exception when object_not_in_prerequisite_state then null; end")
			}
			statements = append(statements, statement)
		}
	}
	queued := func(f *catalog.Function) bool { return strings.Contains(f.Body, "pgmq") }
	if slices.ContainsFunc(model.Book.Function(path.Last().Function).Calls, queued) {
		statements = append(statements, "do "+fixture.Quote(fmt.Sprintf(unqueue, fixture.Quote(fixture.MarkPattern))))
	}
	return "set local storage.allow_delete_query = 'true';" + fixture.Quietly(statements...)
}

// unqueue is a block that takes back the messages which the triggers of the world's rows sent.
const unqueue = `declare queue regclass; begin
  for queue in select oid from pg_class where relnamespace = to_regnamespace('pgmq') and relkind = 'r' and relname like 'q\_%%' loop
    execute format('delete from %%s found where (found.*)::text ~* %%L', queue, %s);
  end loop;
end`

// catching is a block that runs a statement, and puts the words of its error in a setting.
const catching = `declare detail text; hint text; begin
  perform set_config('pgassay.told', '', true);
  execute %s;
exception when others then
  get stacked diagnostics detail = pg_exception_detail, hint = pg_exception_hint;
  perform set_config('pgassay.told', concat_ws(' ', sqlerrm, detail, hint), true);
end`

func (s *Stage) script(rows []string, path Path, proof Proof, who func(Move) string) Script {
	made := slices.Concat(rows, path.Given)
	if s.deferred {
		made = append(made, callIn...)
	}
	script := Script{
		{"The API's session user is authenticator.", s.preamble},
		{"The people and rows, made as postgres.", made},
	}
	differs, exists := "<>", "exists"
	if proof.Refused {
		differs, exists = "=", "not exists"
	}
	add := func(comment string, statements ...[]string) {
		script = append(script, paragraph{comment, slices.Concat(statements...)})
	}
	for i, m := range path.Moves {
		m.Fresh = m.Fresh || s.World.Hook() != nil && len(m.Claims) == 0 // a token may hold keys that come about by chance
		scene, as := s.Scene(m, i), "As "+who(m)+"."
		start := slices.Concat(scene.Before, scene.Become)
		keep := func(query string) []string {
			return []string{fmt.Sprintf("select set_config('pgassay.before', coalesce((%s)::text, ''), true) as before", query)}
		}
		compare := func(query string) []string {
			return []string{fmt.Sprintf("select after, after %s current_setting('pgassay.before') as reproduced\n"+
				"  from (select coalesce((%s)::text, '') as after) seen", differs, query)}
		}
		answer := fmt.Sprintf("select string_agg(answer::text, ' ' order by answer::text) from (%s) answer", scene.Statement)
		switch {
		case i < len(path.Moves)-1:
			add(as, start, []string{scene.Statement}, scene.After)
		case proof.Fails != "":
			add(as+" This statement fails.", start, []string{scene.Statement}, scene.After)
		case proof.Watch != "":
			add("What is there before.", keep(proof.Watch))
			add(as, start, []string{scene.Statement}, scene.After)
			add("What is there after, seen as postgres.", compare(proof.Watch))
		case len(proof.Unlike) > 0:
			add(as, start, keep(answer), scene.After)
			add("The same answer differs once the other user's row does.", proof.Unlike, start, compare(answer))
		case proof.InError:
			const told = "select told, told ~* %s as reproduced from current_setting('pgassay.told') told"
			block := "do " + fixture.Quote(fmt.Sprintf(catching, fixture.Quote(scene.Statement)))
			add(as+" The error's words are kept.", start, []string{block, fmt.Sprintf(told, fixture.Quote(proof.Mark))})
		case proof.Mark != "":
			const marked = "select min(answer::text) as answer, count(*) > 0 as reproduced\n  from (%s) answer where answer::text ~* %s"
			add(as, start, []string{fmt.Sprintf(marked, scene.Statement, fixture.Quote(proof.Mark))})
		default:
			add(as, start, []string{scene.Statement, fmt.Sprintf("select %s (%s) as reproduced", exists, scene.Statement)})
		}
	}
	return script
}

// Text gives a script for psql, which rolls back.
func (script Script) Text(title string) string {
	var out strings.Builder
	opening := Script{{title, []string{"begin"}}, {"So that the rollback takes back the sequences too.", []string{conn.HoldSequences}}}
	for _, p := range slices.Concat(opening, script) {
		if len(p.statements) > 0 {
			fmt.Fprintf(&out, "-- %s\n%s;\n", text.OneLine(p.comment), strings.Join(p.statements, ";\n"))
		}
	}
	return out.String() + "rollback;\n"
}
