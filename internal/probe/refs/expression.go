package refs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/sqltree"
)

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
