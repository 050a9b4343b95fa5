package refs

import (
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
)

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
