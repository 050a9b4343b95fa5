package refs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/sqltree"
)

// Slot stands in a Shape's pattern for a value that is put in.
const Slot = "\uE000"

// Shape is what some code expects a file's path to look like.
type Shape struct {
	Pattern string  // a regular expression
	Slots   [4]Term // what each Slot in it stands for; the zero Term for any value
}

// anyValue matches the usual ways of writing a UUID, or any folder, in a regular expression.
var anyValue = regexp.MustCompile(`\[\^/\][+*]|\[[^\]]+\]\{36\}|\[[^\]]+\]\{8\}(-\d?(\[[^\]]+\](\{\d+\})?)+){4}`)

// patterns turn the text of each kind of comparison into a regular expression, and say whether it has to match to the end.
var patterns = map[string]struct {
	quote func(string) string
	whole bool
}{
	"=": {regexp.QuoteMeta, true}, "^@": {regexp.QuoteMeta, false},
	"~~": {likePattern, true}, "~~*": {likePattern, true},
	"~": {regularPattern, false}, "~*": {regularPattern, false},
}

func likePattern(text string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(strings.ReplaceAll(text, `\`, "")), "%", ".*")
}

func regularPattern(text string) string { return text }

// shape notes the pattern that an operator matches a value with, if the value is a file's path.
func (t *tracer) shape(of value, operator string, pattern *sqltree.Node, s *scope) {
	kind, matches := patterns[operator]
	if !matches || !slices.Contains(of, Col(t.book.Catalog.Relation(catalog.StorageObjects), "name")) {
		return
	}
	var shape Shape
	for _, part := range t.spell(pattern, s) {
		if part.Kind == Const {
			shape.Pattern += anyValue.ReplaceAllString(kind.quote(part.Name), Slot)
		} else if at := strings.Count(shape.Pattern, Slot); at < len(shape.Slots) {
			shape.Pattern, shape.Slots[at] = shape.Pattern+Slot, part
		}
	}
	spelt := shape.Pattern != Slot && strings.Contains(shape.Pattern, Slot) && strings.Count(shape.Pattern, Slot) <= len(shape.Slots)
	if start, open := strings.CutSuffix(shape.Pattern, ".*"); open || !kind.whole {
		shape.Pattern = start
	} else {
		shape.Pattern += "$"
	}
	if spelt && !strings.HasPrefix(shape.Pattern, ".*") {
		shape.Pattern = "^" + strings.TrimPrefix(shape.Pattern, "^")
		t.Shapes = append(t.Shapes, shape)
	}
}

var placeholder = regexp.MustCompile(`%(\d\$)?[sI]`)

// spell gives the parts that a text is put together from, in order. One that cannot be told is the zero Term.
func (t *tracer) spell(node *sqltree.Node, s *scope) (parts value) {
	name, args := strings.Join(sqltree.Names(node.GetFuncCall().GetFuncname()), "."), node.GetFuncCall().GetArgs()
	switch expr := node.GetAExpr(); {
	case node.GetTypeCast() != nil:
		return t.spell(node.GetTypeCast().Arg, s)
	case slices.Equal(sqltree.Names(expr.GetName()), []string{"||"}):
		return slices.Concat(t.spell(expr.Lexpr, s), t.spell(expr.Rexpr, s))
	case name == "concat" && len(args) > 0:
		for _, arg := range args {
			parts = append(parts, t.spell(arg, s)...)
		}
		return parts
	case name == "concat_ws" && len(args) > 1:
		for _, arg := range args[1:] {
			parts = slices.Concat(parts, t.spell(arg, s), t.spell(args[0], s)[:1])
		}
		return parts[:len(parts)-1]
	case name == "format" && len(args) > 0:
		for i, text := range placeholder.Split(t.spell(args[0], s)[0].Name, len(args)) {
			if i > 0 {
				parts = append(parts, t.spell(args[i], s)...)
			}
			parts = append(parts, Term{Kind: Const, Name: strings.ReplaceAll(text, "%%", "%")})
		}
		return parts
	}
	return append(t.eval(node, s), Term{})[:1]
}

// captured gives the list of the folders of a path that the groups of a regular expression take.
func (t *tracer) captured(of value, pattern *sqltree.Node, s *scope) (groups value) {
	t.shape(of, "~", pattern, s)
	pieces, folder := strings.Split(anyValue.ReplaceAllString(t.spell(pattern, s)[0].Name, Slot), "("), 1
	for i, before := range pieces[:len(pieces)-1] {
		folder += strings.Count(before, "/")
		for _, term := range t.subscript(of, value{{Kind: Const, Name: strconv.Itoa(folder)}}) {
			term.at = strconv.Itoa(i + 1)
			groups = append(groups, term)
		}
	}
	return groups
}
