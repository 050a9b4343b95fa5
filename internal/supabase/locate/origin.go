// Package locate finds the statement that last created or altered an object, so that a record can point at a file and line.
// It reads only the project's SQL files. An object made by SQL that is assembled at run time has no known place.
package locate

import (
	"regexp"

	"github.com/pgassay/pgassay/internal/base/files"
	"github.com/pgassay/pgassay/internal/pg/sqltree"
	"github.com/pgassay/pgassay/internal/supabase/migration"
)

// Place is a line of a migration. It is zero when the place is not known.
type Place struct {
	File string // relative to the project
	Line int
}

// Index holds the places of a project's objects. A nil Index knows none.
type Index struct {
	objects map[name]*places
}

type name struct {
	function     bool
	schema, name string
}

// places keeps a table's parts with it, so that they follow it through a rename.
type places struct {
	self, rowSecurity Place
	policies          map[string]Place
	privileges        []sqltree.Privilege
}

var mayDefine = regexp.MustCompile(`(?i)^(create|alter|do)\b`)

var mayGrant = regexp.MustCompile(`(?i)^(grant|revoke)\b`)

// Load reads a project's migrations. A place is only a pointer for a person, so a file that cannot be read is left out.
func Load(project files.Folder) (*Index, error) {
	index := New()
	if project.Path == "" {
		return index, nil
	}
	listing, err := migration.List(project)
	if err != nil {
		return nil, err
	}
	for _, file := range listing.Files {
		sql, _ := migration.Read(project, file.Path)
		for _, statement := range migration.Split(sql) {
			index.Add(file.Path, statement)
		}
	}
	return index, nil
}

// New gives an index that knows no place yet.
func New() *Index { return &Index{objects: map[name]*places{}} }

// Add takes in a statement of a file, which was applied after those before it.
func (ix *Index) Add(file string, statement migration.Statement) {
	code := migration.Statement{SQL: statement.Code(), Line: statement.CodeLine()}
	switch {
	case mayGrant.MatchString(code.SQL):
		ix.grant(sqltree.Privileges(code.SQL))
	case mayDefine.MatchString(code.SQL):
		for _, definition := range sqltree.Definitions(code.SQL) {
			ix.add(definition, Place{file, code.LineAt(definition.Offset)})
		}
	}
}

func nameOf(object sqltree.Object) name {
	return name{object.Kind == sqltree.FunctionObject, object.Schema, object.Name}
}

func (ix *Index) add(definition sqltree.Definition, place Place) {
	key := nameOf(definition.Object)
	if was := nameOf(definition.Was); was != key && ix.objects[was] != nil {
		ix.objects[key] = ix.objects[was]
		delete(ix.objects, was)
	}
	if ix.objects[key] == nil {
		ix.objects[key] = &places{policies: map[string]Place{}}
	}
	switch object := ix.objects[key]; definition.Kind {
	case sqltree.PolicyObject:
		delete(object.policies, definition.Was.Policy)
		object.policies[definition.Policy] = place
	case sqltree.RowSecurityObject:
		object.rowSecurity = place
	default:
		object.self = place
	}
}

func (ix *Index) grant(privileges []sqltree.Privilege) {
	for _, privilege := range privileges {
		key := nameOf(privilege.Object)
		if object := ix.objects[key]; object != nil {
			object.privileges = append(object.privileges, privilege)
		} else if key.name == "" {
			for other, object := range ix.objects {
				if other.function == key.function && other.schema == key.schema {
					object.privileges = append(object.privileges, privilege)
				}
			}
		}
	}
}

// Privileges gives what the migrations grant and revoke on a relation or a function, in order. It is what their author meant,
// which is not always what holds.
func (ix *Index) Privileges(function bool, schema, object string) []sqltree.Privilege {
	return ix.find(name{function, schema, object}).privileges
}

func (ix *Index) find(key name) places {
	if ix == nil || ix.objects[key] == nil {
		return places{}
	}
	return *ix.objects[key]
}

// Policy gives the last CREATE or ALTER of a policy.
func (ix *Index) Policy(schema, table, policy string) Place {
	return ix.find(name{false, schema, table}).policies[policy]
}

// Relation gives the last CREATE or ALTER of a table or view.
func (ix *Index) Relation(schema, relation string) Place {
	return ix.find(name{false, schema, relation}).self
}

// RowSecurity gives the last statement that switched a table's row security, or else the one that created the table.
func (ix *Index) RowSecurity(schema, table string) Place {
	return ix.find(name{false, schema, table}).rowSecurity
}

// Function gives the last CREATE or ALTER of any function of that name.
func (ix *Index) Function(schema, function string) Place {
	return ix.find(name{true, schema, function}).self
}
