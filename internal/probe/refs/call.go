package refs

import (
	"slices"
	"strconv"
	"strings"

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
