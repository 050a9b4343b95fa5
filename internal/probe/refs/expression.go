package refs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/sqltree"
)

// transparent are the functions whose result stands for their first argument.
var transparent = []string{
	"lower", "upper", "btrim", "unnest", "array_agg", "to_jsonb", "to_json", "string_to_array", "foldername",
	"min", "max", "jsonb_build_array", "replace", "regexp_replace", "translate",
	"json_to_record", "jsonb_to_record",
	"digest", "encode", "decode", "md5", "sha256", "crypt", "convert_to",
}

// eval notes the clues of an expression, and gives what it stands for.
func (t *tracer) eval(node *sqltree.Node, s *scope) value {
	switch {
	case node.GetNode() == nil:
		return nil
	case node.GetColumnRef() != nil:
		path := append([]string{""}, sqltree.Names(node.GetColumnRef().Fields)...)
		return t.lookup(s, path[len(path)-2], path[len(path)-1])
	case node.GetParamRef() != nil:
		return t.lookup(s, "", "$"+strconv.Itoa(int(node.GetParamRef().Number)))
	case node.GetAConst() != nil:
		return constant(node)
	case node.GetTypeCast() != nil:
		cast := node.GetTypeCast()
		if v := constant(cast.Arg); len(v) == 1 && len(cast.TypeName.GetArrayBounds()) > 0 {
			return elements(v[0].Name)
		}
		return t.typed(t.eval(cast.Arg, s), cast.TypeName.GetNames())
	case node.GetFuncCall() != nil:
		return t.call(node, s)
	case node.GetAExpr() != nil:
		return t.operator(node, s)
	case node.GetAIndirection() != nil:
		result := t.eval(node.GetAIndirection().Arg, s)
		for _, index := range node.GetAIndirection().Indirection {
			if name := index.GetString_(); name != nil {
				result = t.field(result, name.Sval)
			} else {
				result = t.subscript(result, t.eval(index.GetAIndices().GetUidx(), s))
			}
		}
		return result
	case node.GetSubLink() != nil:
		var result value
		outputs := t.query(node.GetSubLink().Subselect, s)
		if row := node.GetSubLink().Testexpr.GetRowExpr(); row != nil { // as in (a, b) in (select ...)
			for i, field := range row.Args[:min(len(row.Args), len(outputs))] {
				t.pair(t.eval(field, s), outputs[i].value)
			}
			return nil
		} else if len(outputs) > 0 {
			result = outputs[0].value
		}
		if test := node.GetSubLink().Testexpr; test != nil || node.GetSubLink().SubLinkType.String() == "EXISTS_SUBLINK" {
			t.pair(t.eval(test, s), result)
			return nil
		}
		return result
	case node.GetCaseExpr() != nil:
		subject := t.test(s, node.GetCaseExpr().Arg)
		var result value
		for _, when := range node.GetCaseExpr().Args {
			t.pair(subject, t.test(s, when.GetCaseWhen().GetExpr()))
			result = append(result, t.eval(when.GetCaseWhen().GetResult(), s)...)
		}
		return append(result, t.eval(node.GetCaseExpr().Defresult, s)...)
	case node.GetSelectStmt() != nil, node.GetInsertStmt() != nil, node.GetUpdateStmt() != nil, node.GetDeleteStmt() != nil:
		if outputs := t.query(node, s); len(outputs) > 0 {
			return outputs[0].value
		}
		return nil
	case node.GetBoolExpr() != nil, node.GetNullTest() != nil, node.GetBooleanTest() != nil:
		t.test(s, sqltree.Children(node)...)
		return nil
	}
	return t.evalAll(s, sqltree.Children(node)...)
}

func (t *tracer) evalAll(s *scope, nodes ...*sqltree.Node) value {
	var all value
	for _, node := range nodes {
		all = append(all, t.eval(node, s)...)
	}
	return ordered.Distinct(all)
}

// test is evalAll for conditions.
func (t *tracer) test(s *scope, nodes ...*sqltree.Node) value {
	t.testing++
	defer func() { t.testing-- }()
	return t.note(t.evalAll(s, nodes...)...)
}

// Number is the constant that a key of an argument is paired with when it is read as a number.
const Number = "3"

var numeric = regexp.MustCompile(`^(int[248]|numeric|float[48])$`)

// typed notes which keys of an argument are read as a type of number.
func (t *tracer) typed(v value, name []*sqltree.Node) value {
	for _, term := range v {
		if term.Kind == Param && term.Key != "" && slices.ContainsFunc(sqltree.Names(name), numeric.MatchString) {
			t.join(value{term}, value{{Kind: Const, Name: Number}})
		}
	}
	return v
}

func constant(node *sqltree.Node) value {
	switch c := node.GetAConst(); {
	case c.GetSval() != nil:
		return value{{Kind: Const, Name: c.GetSval().Sval}}
	case c.GetIval() != nil:
		return value{{Kind: Const, Name: strconv.Itoa(int(c.GetIval().Ival))}}
	case c.GetFval() != nil:
		return value{{Kind: Const, Name: c.GetFval().Fval}}
	case c.GetBoolval() != nil:
		return value{{Kind: Const, Name: strconv.FormatBool(c.GetBoolval().Boolval)}}
	}
	return nil
}

// elements gives the constants in an array literal of plain words.
func elements(literal string) value {
	var v value
	for _, item := range strings.FieldsFunc(literal, func(r rune) bool { return strings.ContainsRune(`{}[],"`, r) }) {
		if item = strings.TrimSpace(item); item != "" {
			v = append(v, Term{Kind: Const, Name: item})
		}
	}
	return v
}

// lookup resolves a name, from the innermost scope outwards.
func (t *tracer) lookup(s *scope, qualifier, name string) value {
	for ; s != nil; s = s.outer {
		sources := s.sources
		if qualifier != "" {
			sources = slices.Concat(sources, s.records)
		}
		for _, from := range sources {
			if qualifier != "" && from.alias != qualifier {
				continue
			}
			if v := t.column(from.relation, name); v != nil {
				t.Used = append(t.Used, v...)
				return v
			}
			if i := slices.IndexFunc(from.outputs, func(o output) bool { return o.name == name }); i >= 0 {
				noColumn := func(term Term) bool { return term.Kind != Column || !term.single() }
				t.Used = append(t.Used, slices.DeleteFunc(slices.Clone(from.outputs[i].value), noColumn)...)
				return t.note(from.outputs[i].value...)
			}
			if qualifier != "" && from.whole != nil {
				return t.field(from.whole, name)
			}
		}
		if qualifier != "" {
			if v := t.field(s.variables[qualifier], name); v != nil {
				return v
			}
		} else if v, ok := s.variables[name]; ok {
			return v
		}
	}
	return nil
}

// field gives one field of a row, or of an argument that is a composite or an array of them.
func (t *tracer) field(of value, name string) value {
	composites := slices.DeleteFunc(slices.Clone(of), func(term Term) bool { return term.Kind != Param && term.Kind != Whole })
	return t.subscript(composites, value{{Kind: Const, Name: name}})
}

// column gives a relation's column, if it has one. The metadata in auth.users is the same as that in the token.
func (t *tracer) column(relation *catalog.Relation, name string) value {
	switch {
	case relation == nil || relation.Column(name) == nil:
		return nil
	case relation.Object() == catalog.AuthUsers && name == "raw_user_meta_data":
		return t.claim(UserMetadata)
	case relation.Object() == catalog.AuthUsers && name == "raw_app_meta_data":
		return t.claim(AppMetadata)
	case relation.Object() == catalog.StorageObjects && name == "path_tokens":
		name = "name"
	case relation.Column(name).Generated && !relation.Platform && t.testing > 0: // what decides it is tested too
		from := t.statement("select "+relation.Column(name).Default, &scope{sources: []source{{relation: relation}}})
		if len(from) == 1 && len(from[0].value) == 1 && from[0].value[0].Kind == Field { // it only repeats a key of a document
			return t.note(Col(relation, name), from[0].value[0])
		}
		t.statement("select where "+relation.Column(name).Default, &scope{sources: []source{{relation: relation}}})
	}
	return t.note(Col(relation, name))
}

func (t *tracer) claim(path string) value {
	if path == "jwt/sub" {
		return t.note(Term{Kind: Me})
	}
	return t.note(Term{Kind: Claim, Name: path})
}

func (t *tracer) note(terms ...Term) value {
	for _, term := range terms {
		if !term.single() {
			continue
		}
		if term.Kind != Const && (term.Kind != Param || term.Key != "") {
			t.Terms = append(t.Terms, term)
		}
		if t.testing > 0 && (term.Kind == Column || term.Kind == Field) {
			t.Tested = append(t.Tested, Col(term.Relation, term.Name))
		}
	}
	return terms
}

// pair notes that two values are compared.
func (t *tracer) pair(left, right value) {
	start := len(t.Pairs)
	t.join(left, right)
	t.Tests = append(t.Tests, t.Pairs[start:]...)
}

// assign notes that a statement gives a column a value.
func (t *tracer) assign(column, given value) {
	t.Assigned = append(t.Assigned, column...)
	t.join(column, given)
}

func (t *tracer) join(left, right value) {
	for _, a := range left {
		for _, b := range right {
			if a != b && (a.Kind != Const || b.Kind != Const) && a.single() && b.single() {
				t.Pairs = append(t.Pairs, [2]Term{a, b}, [2]Term{b, a})
			}
		}
	}
}

// subscript gives a field of a claim, or a segment of a path in a column.
func (t *tracer) subscript(of, keys value) value {
	var result value
	for _, term := range of {
		for _, key := range keys {
			place, err := strconv.Atoi(key.Name)
			switch {
			case term.at != "":
				if first, rest, _ := strings.Cut(term.at, "/"); key.Kind == Const && first == Under("", key.Name) {
					term.at = rest
					result = append(result, term)
				}
			case key.Kind == Column && term.Kind == Claim:
				t.pair(value{{Kind: Claim, Name: term.Name, Keyed: true}}, value{key})
			case key.IsCaller() && term.isJSON():
				t.pair(value{term.under(ByUser)}, value{key})
				result = append(result, term.under(ByUser))
			case key.Kind != Const:
			case term.Kind == Whole:
				result = append(result, t.column(term.Relation, key.Name)...)
			case term.Kind == Claim:
				result = append(result, t.claim(Under(term.Name, key.Name))...)
			case term.Kind == Param && err != nil:
				term.Key = Under(term.Key, key.Name)
				result = append(result, t.note(term)...)
			case term.Kind == Column && err == nil:
				term.Part = place
				result = append(result, term)
			case term.Kind == Column || term.Kind == Field:
				term = term.under(key.Name)
				t.pair(value{term}, value{{Kind: Const, Name: "true"}}) // it may be cast, and tested as it stands
				result = append(result, term)
			}
		}
	}
	return result
}

func (t *tracer) descend(of, keys value) value {
	for _, key := range keys {
		of = t.subscript(of, value{key})
	}
	return of
}

func (t *tracer) operator(node *sqltree.Node, s *scope) value {
	expr := node.GetAExpr()
	left, right := t.eval(expr.Lexpr, s), t.eval(expr.Rexpr, s)
	names := sqltree.Names(expr.Name)
	if expr.Kind.String() == "AEXPR_NULLIF" {
		return left
	}
	switch names[len(names)-1] {
	case "->", "->>":
		if expr.Rexpr.GetAConst().GetIval() != nil {
			return slices.Concat(t.subscript(left, right), t.field(left, Item))
		}
		return t.subscript(left, right)
	case "#>", "#>>":
		if len(right) == 1 {
			right = elements(right[0].Name)
		}
		return t.descend(left, right)
	case "||":
		return variable(slices.Concat(left, right))
	case "+", "-", "*", "/", "%", "&", "|":
		return slices.DeleteFunc(slices.Concat(left, right), func(term Term) bool { return term.Kind != Param })
	case "?", "?|", "?&", "@>", "&&":
		t.searches(left, right, expr.Rexpr, s)
	case "<@":
		t.searches(right, left, expr.Lexpr, s)
	default:
		t.pair(left, right)
		t.shape(left, names[len(names)-1], expr.Rexpr, s)
	}
	t.testing++
	t.note(slices.Concat(left, right)...)
	t.testing--
	return nil
}

// variable gives those terms of a value that are no constants.
func variable(v value) value {
	return slices.DeleteFunc(v, func(term Term) bool { return term.Kind == Const })
}

func many(v value) value {
	v = slices.Clone(v)
	for i := range v {
		v[i].Many = v[i].Kind == Claim
	}
	return v
}

func (t *tracer) call(node *sqltree.Node, s *scope) value {
	path := append([]string{""}, sqltree.Names(node.GetFuncCall().Funcname)...)
	schema, name := path[len(path)-2], path[len(path)-1]
	given := node.GetFuncCall().Args
	args, used := make([]value, max(len(given), 3)), len(t.Used)
	for i, arg := range given {
		args[i] = t.eval(arg, s)
	}
	t.test(s, node.GetFuncCall().AggFilter)
	switch {
	case schema == "auth" && name == "uid":
		return t.claim("jwt/sub")
	case schema == "auth" && name == "jwt":
		return t.claim(JWT)
	case schema == "auth" && (name == "email" || name == "role"):
		return t.claim(JWT + "/" + name)
	case name == "current_setting" && len(args[0]) == 1:
		path := settingPath(args[0][0].Name)
		return slices.Concat(t.claim(path), t.note(t.book.settings[path]...))
	case name == "set_config" && len(args[0]) == 1:
		t.assign(value{{Kind: Claim, Name: settingPath(args[0][0].Name)}}, args[1])
		return args[1]
	case schema == "storage" && name == "filename":
		return t.subscript(args[0], value{{Kind: Const, Name: strconv.Itoa(FileName)}})
	case schema == "storage" && strings.HasSuffix(name, "operation"):
		t.pair(t.claim(Operation), args[0])
		return t.claim(Operation)
	case schema == "realtime" && name == "topic":
		return t.column(t.book.Catalog.Relation(catalog.RealtimeMessages), "topic")
	case strings.HasPrefix(name, "jsonb_path_") && len(args[1]) == 1:
		return t.descend(args[0], elements(strings.ReplaceAll(strings.TrimPrefix(args[1][0].Name, "$"), ".", ",")))
	case name == "sum":
		t.Summed = append(t.Summed, t.Used[used:]...)
		return nil
	case name == "split_part":
		return t.subscript(args[0], args[2])
	case name == "jsonb_exists" && len(given) == 2:
		t.searches(args[0], args[1], given[1], s)
		return nil
	case strings.HasSuffix(name, "_build_object"):
		return built(args)
	case strings.HasSuffix(name, "_object_keys"):
		return keysOf(args[0])
	case slices.Contains([]string{"starts_with", "array_position", "position", "strpos"}, name):
		if t.pair(args[0], args[1]); name == "starts_with" && len(given) == 2 {
			t.shape(args[0], "^@", given[1], s)
		}
		return nil
	case name == "regexp_match" && len(args[1]) == 1:
		return t.captured(args[0], given[1], s)
	case name == "substring" && len(args[1]) == 1 && strings.HasPrefix(args[1][0].Name, "^"):
		return t.subscript(t.captured(args[0], given[1], s), value{{Kind: Const, Name: "1"}})
	case name == "concat" || name == "concat_ws" || name == "format":
		return variable(slices.Concat(args...))
	case strings.Contains(name, "_array_elements"):
		return many(t.items(args[0]))
	case strings.Contains(name, "_extract_path"):
		return t.descend(args[0], slices.Concat(args[1:]...))
	case strings.HasSuffix(name, "_to_recordset"):
		return t.items(args[0])
	case slices.Contains(transparent, name):
		return args[0]
	}
	var result value
	for _, f := range t.book.Catalog.FunctionsNamed(schema, name) {
		if len(given) <= len(f.Args) || len(f.Args) > 0 && f.Args[len(f.Args)-1].Variadic {
			result = append(result, t.inline(f, t.bind(f, given, args), nil)...)
		}
	}
	return result
}

// bind puts a call's arguments in the order of the function's. One that is left out stands for the user when its default does.
func (t *tracer) bind(f *catalog.Function, given []*sqltree.Node, args []value) []value {
	bound := make([]value, len(f.Args))
	for i, node := range given {
		place := min(i, len(bound)-1)
		if named := node.GetNamedArgExpr(); named != nil {
			place = slices.IndexFunc(f.Args, func(arg *catalog.Arg) bool { return arg.Name == named.Name })
		}
		if place >= 0 {
			bound[place] = append(bound[place], args[i]...)
		}
	}
	for i, arg := range f.Args {
		if bound[i] == nil && strings.Contains(arg.Default, "auth.uid()") {
			bound[i] = t.claim("jwt/sub")
		}
	}
	return bound
}

func settingPath(name string) string {
	if claim, ok := strings.CutPrefix(name, "request.jwt.claim."); ok {
		return JWT + "/" + claim
	}
	switch name {
	case "request.jwt.claims", "request.jwt.claim":
		return JWT
	case "request.headers":
		return Header
	case "request.cookies":
		return Cookie
	}
	return Setting + "/" + name
}
