package refs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/sqltree"
)

// maxCalls is how many calls and views are followed from one piece of SQL. Past it, only those that are new to that piece are.
const maxCalls = 200

// tracer gathers the clues of one piece of SQL.
type tracer struct {
	*Clues
	book    *Book
	stack   []*catalog.Function
	calls   int
	testing int // how many conditions enclose what is being read
}

func (b *Book) tracer() *tracer { return &tracer{Clues: &Clues{}, book: b} }

// value is every term that an expression may stand for.
type value []Term

// output is a column of a query.
type output struct {
	name  string
	value value
}

// source is something in a FROM clause, or a record variable: a relation, or a query's columns.
type source struct {
	alias    string
	relation *catalog.Relation
	outputs  []output
	whole    value // of a function: what each of its rows stands for
}

// scope is the names that an expression can use.
type scope struct {
	outer     *scope
	sources   []source
	queries   []source // of a WITH clause
	records   []source // reached only through their names
	variables map[string]value
}

// statement reads some SQL, and gives the columns of its last statement.
func (t *tracer) statement(sql string, s *scope) (outputs []output) {
	if _, done := t.book.parsed[sql]; !done {
		t.book.parsed[sql], _ = sqltree.Parse(sql) // what does not parse gives no clues
	}
	for _, statement := range t.book.parsed[sql] {
		outputs = t.query(statement.Tree, s)
	}
	return outputs
}

// query reads a statement, and gives its columns.
func (t *tracer) query(node *sqltree.Node, outer *scope) []output {
	s := &scope{outer: outer}
	if insert := node.GetInsertStmt(); insert != nil {
		t.with(insert.WithClause, s)
		values := t.query(insert.SelectStmt, s)
		relation := t.target(insert.Relation, s)
		for i, v := range values {
			t.fill(relation, insert.Cols, i, v.value)
		}
		t.set(relation, t.outputs(insert.GetOnConflictClause().GetTargetList(), s))
		return t.outputs(insert.ReturningList, s)
	}
	if update := node.GetUpdateStmt(); update != nil {
		t.with(update.WithClause, s)
		relation := t.target(update.Relation, s)
		t.from(s, update.FromClause...)
		t.set(relation, t.outputs(update.TargetList, s))
		t.test(s, update.WhereClause)
		return t.outputs(update.ReturningList, s)
	}
	if remove := node.GetDeleteStmt(); remove != nil {
		t.with(remove.WithClause, s)
		t.target(remove.Relation, s)
		t.from(s, remove.UsingClause...)
		t.test(s, remove.WhereClause)
		return t.outputs(remove.ReturningList, s)
	}
	if merge := node.GetMergeStmt(); merge != nil {
		t.with(merge.WithClause, s)
		relation := t.target(merge.Relation, s)
		t.from(s, merge.SourceRelation)
		t.test(s, merge.JoinCondition)
		for _, clause := range merge.MergeWhenClauses {
			when := clause.GetMergeWhenClause()
			t.test(s, when.GetCondition())
			if len(when.GetValues()) == 0 {
				t.set(relation, t.outputs(when.GetTargetList(), s))
			}
			for i, node := range when.GetValues() {
				t.fill(relation, when.TargetList, i, t.eval(node, s))
			}
		}
		return nil
	}
	for _, table := range node.GetTruncateStmt().GetRelations() {
		if emptied := t.target(table.GetRangeVar(), s); emptied != nil {
			t.Empties = ordered.Add(t.Empties, emptied)
		}
	}
	if node.GetSelectStmt() != nil {
		return t.selection(node.GetSelectStmt(), outer)
	}
	return []output{{value: t.eval(node, outer)}}
}

// fill notes the value at one place of an inserted row, whose columns are those listed or else the table's.
func (t *tracer) fill(relation *catalog.Relation, listed []*sqltree.Node, place int, given value) {
	if place < len(listed) {
		t.assign(t.column(relation, listed[place].GetResTarget().GetName()), given)
	} else if relation != nil && len(listed) == 0 && place < len(relation.Columns) {
		t.assign(t.column(relation, relation.Columns[place].Name), given)
	}
}

// set notes the assignments of a SET clause.
func (t *tracer) set(relation *catalog.Relation, assignments []output) {
	for _, one := range assignments {
		t.assign(t.column(relation, one.name), one.value)
	}
}

func (t *tracer) selection(query *sqltree.Select, outer *scope) []output {
	s := &scope{outer: outer}
	t.with(query.WithClause, s)
	var branches [][]output
	if query.Larg != nil {
		branches = append(branches, t.selection(query.Larg, s), t.selection(query.Rarg, s))
	}
	for _, row := range query.ValuesLists {
		var outputs []output
		for _, item := range row.GetList().GetItems() {
			outputs = append(outputs, output{value: t.eval(item, s)})
		}
		branches = append(branches, outputs)
	}
	t.from(s, query.FromClause...)
	t.test(s, query.WhereClause, query.HavingClause)
	outputs := t.outputs(query.TargetList, s)
	for _, branch := range branches {
		for i, o := range branch {
			if i == len(outputs) {
				outputs = append(outputs, output{name: o.name})
			}
			outputs[i].value = ordered.Distinct(slices.Concat(outputs[i].value, o.value))
		}
	}
	return outputs
}

func (t *tracer) outputs(targets []*sqltree.Node, s *scope) []output {
	var outputs []output
	for _, node := range targets {
		target := node.GetResTarget()
		name, path := target.GetName(), sqltree.Names(target.GetVal().GetColumnRef().GetFields())
		if len(path) > 0 && path[len(path)-1] == "" {
			outputs = append(outputs, star(s, path[0])...)
			continue
		}
		if name == "" && len(path) > 0 {
			name = path[len(path)-1]
		}
		outputs = append(outputs, output{name, t.eval(target.GetVal(), s)})
	}
	return outputs
}

// star gives the columns of * or alias.*. They do not count as named.
func star(s *scope, alias string) []output {
	var outputs []output
	for _, from := range s.sources {
		if alias != "" && alias != from.alias {
			continue
		}
		outputs = append(outputs, from.outputs...)
		if from.relation != nil {
			for _, column := range from.relation.Columns {
				outputs = append(outputs, output{column.Name, value{Col(from.relation, column.Name)}})
			}
		}
	}
	return outputs
}

func (t *tracer) with(clause *sqltree.With, s *scope) {
	for _, node := range clause.GetCtes() {
		cte := node.GetCommonTableExpr()
		s.queries = append(s.queries, source{alias: cte.GetCtename(), outputs: t.query(cte.GetCtequery(), s)})
	}
}

func (t *tracer) from(s *scope, items ...*sqltree.Node) {
	for _, item := range items {
		switch {
		case item.GetRangeVar() != nil:
			s.sources = append(s.sources, t.table(item.GetRangeVar(), s))
		case item.GetJoinExpr() != nil:
			join := item.GetJoinExpr()
			t.from(s, join.Larg)
			left := &scope{sources: slices.Clone(s.sources)}
			t.from(s, join.Rarg)
			for _, name := range sqltree.Names(join.UsingClause) {
				t.pair(t.lookup(left, "", name), t.lookup(&scope{sources: s.sources[len(left.sources):]}, "", name))
			}
			t.test(s, join.Quals)
		case item.GetRangeSubselect() != nil:
			sub := item.GetRangeSubselect()
			s.sources = append(s.sources, source{alias: sub.GetAlias().GetAliasname(), outputs: t.query(sub.Subquery, s)})
		case item.GetRangeFunction() != nil:
			call := item.GetRangeFunction()
			alias := call.GetAlias().GetAliasname()
			result := t.evalAll(s, call.Functions...)
			from := source{alias: alias, whole: result}
			if len(result) == 1 && result[0].Kind == Whole {
				s.sources = append(s.sources, source{alias: alias, relation: result[0].Relation})
				continue
			}
			for _, node := range call.Coldeflist { // the keys of a JSON object
				column := node.GetColumnDef()
				field := t.subscript(result, value{{Kind: Const, Name: column.GetColname()}})
				from.outputs = append(from.outputs, output{column.GetColname(), t.typed(field, column.GetTypeName().GetNames())})
			}
			for _, name := range append(sqltree.Names(call.GetAlias().GetColnames()), alias, "value") {
				from.outputs = append(from.outputs, output{name, result})
			}
			s.sources = append(s.sources, from)
		}
	}
}

// table resolves a name in a FROM clause. A view stands for its query.
func (t *tracer) table(name *sqltree.Table, s *scope) source {
	from := source{alias: name.Relname}
	if name.Alias != nil {
		from.alias = name.Alias.Aliasname
	}
	for ; s != nil && name.Schemaname == ""; s = s.outer {
		if i := slices.IndexFunc(s.queries, func(q source) bool { return q.alias == name.Relname }); i >= 0 {
			from.outputs = s.queries[i].outputs
			return from
		}
	}
	relation := t.book.Catalog.Resolve(name.Schemaname, name.Relname, t.home())
	if relation == nil {
		return from
	}
	again := slices.Contains(t.Reads, relation.Root())
	t.Reads = ordered.Add(t.Reads, relation.Root())
	if t.calls++; relation.Definition == "" || again && t.calls > maxCalls {
		from.relation = relation.Root()
	} else {
		from.outputs = t.statement(relation.Definition, &scope{})
	}
	return from
}

func (t *tracer) target(name *sqltree.Table, s *scope) *catalog.Relation {
	from := t.table(name, s)
	s.sources = append(s.sources, from)
	if from.relation != nil {
		t.Writes = ordered.Add(t.Writes, from.relation)
	}
	return from.relation
}

// home is the schema in which a bare name is looked for first.
func (t *tracer) home() string {
	if len(t.stack) == 0 {
		return ""
	}
	return t.stack[len(t.stack)-1].Schema
}

// inline reads a function's body with its arguments bound, and gives what it returns.
func (t *tracer) inline(f *catalog.Function, args []value, records []source) value {
	t.calls++
	enough := t.calls > maxCalls && slices.Contains(t.Calls, f)
	if f.Platform || enough || slices.Contains(t.stack, f) {
		return nil
	}
	t.Calls = ordered.Add(t.Calls, f)
	t.stack = append(t.stack, f)
	defer func() { t.stack = t.stack[:len(t.stack)-1] }()
	if _, parsed := t.book.bodies[f]; !parsed {
		t.book.bodies[f] = sqltree.Pieces(f.Definition, f.Language, f.Body)
	}
	s := &scope{variables: map[string]value{}, records: slices.Clone(records)}
	qualified := source{alias: f.Name}
	for i, arg := range f.Args {
		if i < len(args) {
			s.variables[arg.Name], s.variables["$"+strconv.Itoa(i+1)] = args[i], args[i]
			qualified.outputs = append(qualified.outputs, output{arg.Name, args[i]})
		}
	}
	s.records = append(s.records, qualified)
	var result value
	for _, piece := range t.book.bodies[f] {
		outputs := t.query(piece.Tree, s)
		if !piece.Returns && len(piece.Into) == 0 && len(outputs) == 1 { // as the condition of an IF is
			t.testing++
			t.note(outputs[0].value...)
			t.testing--
		}
		if piece.Returns && len(outputs) > 0 {
			result = append(result, outputs[0].value...)
		}
		if len(piece.Into) == 1 {
			s.records = append(s.records, source{alias: piece.Into[0], outputs: outputs})
		}
		if record, field, dotted := strings.Cut(strings.Join(piece.Into, ""), "."); dotted && len(outputs) > 0 {
			t.assign(t.lookup(s, record, field), outputs[0].value)
		}
		for i, name := range piece.Into[:min(len(piece.Into), len(outputs))] {
			s.variables[name] = ordered.Distinct(slices.Concat(s.variables[name], outputs[i].value))
		}
	}
	if i := slices.IndexFunc(t.Reads, func(read *catalog.Relation) bool { return read.SQL == f.Returns }); i >= 0 {
		return value{{Kind: Whole, Relation: t.Reads[i]}}
	}
	return ordered.Distinct(result)
}

// Argument gives the term for a function's argument at a place, from 0.
func Argument(place int) Term { return Term{Kind: Param, Name: strconv.Itoa(place)} }

func params(f *catalog.Function) []value {
	args := make([]value, len(f.Args))
	for i := range args {
		args[i] = value{Argument(i)}
	}
	return args
}
