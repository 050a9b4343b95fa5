package refs

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/sqltree"
)

// The keys of a path that stand for each item of an array, and for the caller's id or address in an object that has one for each user.
const (
	Item   = "[]"
	ByUser = "{}"
)

// IsCaller reports whether a term is the signed-in user's id or address.
func (t Term) IsCaller() bool { return t.Kind == Me || t.Kind == Claim && t.Name == Email }

// isJSON reports whether a term is a JSON column, or a part of one.
func (t Term) isJSON() bool {
	return t.Kind == Field || t.Kind == Column && strings.HasPrefix(t.Relation.Column(t.Name).Type.Base, "json")
}

// under gives one key of a JSON column, or of a part of it.
func (t Term) under(key string) Term {
	t.Kind, t.Key = Field, Under(t.Key, key)
	return t
}

// searches notes a test that one value holds another, which is given both as its terms and as it is written.
func (t *tracer) searches(whole, part value, written *sqltree.Node, s *scope) {
	t.contains(whole, part)
	t.holds(whole, written, s, true)
}

// contains notes that a list or a JSON object is searched for something.
func (t *tracer) contains(whole, part value) {
	var object map[string]any
	if len(part) != 1 || part[0].Kind != Const || json.Unmarshal([]byte(part[0].Name), &object) != nil {
		if len(part) == 1 && part[0].Kind == Const {
			part = elements(part[0].Name)
		}
		t.pair(many(whole), part)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		field, _ := json.Marshal(object[key]) // it was just unmarshalled
		inner := t.subscript(whole, value{{Kind: Const, Name: key}})
		if field[0] == '{' || field[0] == '[' {
			t.contains(inner, value{{Kind: Const, Name: string(field)}})
		} else {
			t.pair(inner, value{{Kind: Const, Name: strings.Trim(string(field), `"`)}})
		}
	}
}

// holds notes where a JSON column is searched for the caller. The part is an expression, which may build the document that is looked for.
func (t *tracer) holds(whole value, part *sqltree.Node, s *scope, top bool) {
	if whole = slices.DeleteFunc(slices.Clone(whole), func(term Term) bool { return !term.isJSON() }); len(whole) == 0 {
		return
	}
	inside := func(key string, node *sqltree.Node) {
		for _, term := range whole {
			t.holds(value{term.under(key)}, node, s, false)
		}
	}
	name, args := strings.Join(sqltree.Names(part.GetFuncCall().GetFuncname()), "."), part.GetFuncCall().GetArgs()
	switch {
	case part.GetTypeCast() != nil:
		t.holds(whole, part.GetTypeCast().Arg, s, top)
	case strings.HasSuffix(name, "_build_object"):
		for i := 0; i+1 < len(args); i += 2 {
			for _, key := range t.eval(args[i], s) {
				inside(key.Name, args[i+1])
			}
		}
	case strings.HasSuffix(name, "_build_array"):
		for _, arg := range args {
			inside(Item, arg)
		}
	case top: // a plain value is looked for among the items
		inside(Item, part)
	default:
		t.pair(whole, t.eval(part, s))
	}
}

// items gives the items of a JSON array. Those of a column also stand for the column, and those of a claim for nothing but the claim.
func (t *tracer) items(array value) value {
	items := slices.Clone(array)
	for i, term := range array {
		if term.Kind == Param {
			items[i] = t.subscript(value{term}, value{{Kind: Const, Name: Item}})[0]
		} else if term.isJSON() {
			items = append(items, term.under(Item))
		}
	}
	return items
}

// built gives the terms in an object that is made of keys and values, each with its place there.
func built(args []value) (object value) {
	for i := 0; i+1 < len(args); i += 2 {
		for _, term := range args[i+1] {
			if len(args[i]) == 1 && args[i][0].Kind == Const && term.Kind != Const {
				term.at = strings.TrimSuffix(Under("", args[i][0].Name)+"/"+term.at, "/")
				object = append(object, term)
			}
		}
	}
	return object
}

// keysOf gives the keys of the object in a JSON column, which may be users.
func keysOf(object value) value {
	var keys value
	for _, term := range object {
		if term.isJSON() {
			keys = append(keys, term.under(ByUser))
		}
	}
	return keys
}
