// Package refs reads what policies, functions and views compare with what: a column with the user's id, with a claim,
// with a constant, or with another column. It follows calls into the project's functions. Clues say which rows and values
// are worth trying, and never what is allowed. The package touches nothing but the catalog that it is given.
package refs

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/sqltree"
)

// Kind is a kind of term.
type Kind int

// The kinds of term.
const (
	Column Kind = iota + 1
	Me          // the signed-in user's id
	Claim       // something else that comes with the request
	Const
	Param // an argument of the function that is being read
	Field // one key of a JSON column
	Whole // a row of a table, as a function returns it
)

// The roots of a claim's path, whose parts are joined by "/".
const (
	JWT          = "jwt"
	UserMetadata = "jwt/user_metadata"
	AppMetadata  = "jwt/app_metadata"
	Email        = "jwt/email"
	Header       = "header"
	Cookie       = "cookie"
	Setting      = "setting"
	Operation    = "setting/storage.operation"
)

// FileName is the Part that stands for the end of a path.
const FileName = -1

// Term is where a value comes from.
type Term struct {
	Kind     Kind
	Relation *catalog.Relation // of a Column
	Name     string            // the column, the claim's path, the constant, or the argument's place from 0
	Part     int               // only this segment of a path, from 1, or FileName
	Key      string            // of a Field, or of a Param that is JSON, as a path
	at       string            // where it stands in a document that the code builds, as a path
	Many     bool              // the claim is a list
	Keyed    bool              // the claim is an object with a key for each value
}

var escapes, unescapes = strings.NewReplacer("~", "~0", "/", "~1"), strings.NewReplacer("~1", "/", "~0", "~")

// Under gives the path of a key in the object at another path. A slash in the key is written as in a JSON pointer.
func Under(path, key string) string { return strings.TrimPrefix(path+"/"+escapes.Replace(key), "/") }

// Keys gives the keys of a path.
func Keys(path string) []string {
	keys := strings.Split(path, "/")
	for i, key := range keys {
		keys[i] = unescapes.Replace(key)
	}
	return keys
}

// Col gives the term for a column.
func Col(relation *catalog.Relation, name string) Term {
	return Term{Kind: Column, Relation: relation, Name: name}
}

// single reports whether a term stands for one value, and not for a row or for a document that holds it.
func (t Term) single() bool { return t.Kind != Whole && t.at == "" }

// Forgeable reports whether the term is a claim that users set for themselves.
func (t Term) Forgeable() bool {
	under := func(root string) bool { return strings.HasPrefix(t.Name, root+"/") }
	return t.Kind == Claim && slices.ContainsFunc([]string{UserMetadata, Header, Cookie}, under)
}

// InMetadata reports whether the term is a claim that the Auth service takes from the user's row.
func (t Term) InMetadata() bool {
	return t.Kind == Claim && (strings.HasPrefix(t.Name, UserMetadata) || strings.HasPrefix(t.Name, AppMetadata))
}

// Clues are what one piece of SQL says, with all that it calls. Each list is in order of appearance, without repeats.
type Clues struct {
	Pairs    [][2]Term // compared with, or assigned to, each other; listed both ways round
	Terms    []Term    // the columns and claims that are named, and Me
	Tests    [][2]Term // the Pairs that are compared
	Tested   []Term    // the columns that a condition names
	Used     []Term    // the columns whose values an expression takes
	Assigned []Term    // the columns that a statement sets
	Summed   []Term    // the columns that it adds up
	Shapes   []Shape
	Reads    []*catalog.Relation
	Writes   []*catalog.Relation
	Empties  []*catalog.Relation // those of the Writes that it truncates
	Calls    []*catalog.Function // the project's
}

// Against gives the terms of a kind that are paired with a term.
func (c *Clues) Against(term Term, kind Kind) []Term { return against(c.Pairs, term, kind) }

// Compared gives the terms of a kind that a term is compared with.
func (c *Clues) Compared(term Term, kind Kind) []Term { return against(c.Tests, term, kind) }

func against(pairs [][2]Term, term Term, kind Kind) []Term {
	var found []Term
	for _, pair := range pairs {
		pair[0].Many, pair[0].Keyed = term.Many, term.Keyed
		if pair[0] == term && pair[1].Kind == kind {
			found = ordered.Add(found, pair[1])
		}
	}
	return found
}

// Constants gives the constants that are paired with a term.
func (c *Clues) Constants(term Term) []string {
	var values []string
	for _, constant := range c.Against(term, Const) {
		values = append(values, constant.Name)
	}
	return values
}

// Names reports whether a term appears.
func (c *Clues) Names(term Term) bool { return slices.Contains(c.Terms, term) }

// AsksWho reports whether anything depends on which user is asking.
func (c *Clues) AsksWho() bool {
	return slices.ContainsFunc(c.Terms, func(t Term) bool {
		return t.Kind == Me || t.Kind == Claim && t.Name != JWT && t.Name != "jwt/role"
	})
}

// Join gives the clues of several pieces together.
func Join(all ...*Clues) *Clues {
	return &Clues{
		Pairs:    gather(all, func(c *Clues) [][2]Term { return c.Pairs }),
		Terms:    gather(all, func(c *Clues) []Term { return c.Terms }),
		Tests:    gather(all, func(c *Clues) [][2]Term { return c.Tests }),
		Tested:   gather(all, func(c *Clues) []Term { return c.Tested }),
		Used:     gather(all, func(c *Clues) []Term { return c.Used }),
		Assigned: gather(all, func(c *Clues) []Term { return c.Assigned }),
		Summed:   gather(all, func(c *Clues) []Term { return c.Summed }),
		Shapes:   gather(all, func(c *Clues) []Shape { return c.Shapes }),
		Reads:    gather(all, func(c *Clues) []*catalog.Relation { return c.Reads }),
		Writes:   gather(all, func(c *Clues) []*catalog.Relation { return c.Writes }),
		Empties:  gather(all, func(c *Clues) []*catalog.Relation { return c.Empties }),
		Calls:    gather(all, func(c *Clues) []*catalog.Function { return c.Calls }),
	}
}

func gather[T comparable](all []*Clues, list func(*Clues) []T) []T {
	var items []T
	for _, c := range all {
		items = append(items, list(c)...)
	}
	return ordered.Distinct(items)
}

// Book holds the clues of a whole catalog.
type Book struct {
	Catalog *catalog.Catalog

	bodies    map[*catalog.Function][]sqltree.Piece
	parsed    map[string][]sqltree.Statement
	watched   map[Term]bool
	policies  map[*catalog.Policy]*Clues
	functions map[*catalog.Function]*Clues
	tables    map[*catalog.Relation]*Clues
	triggers  map[*catalog.Relation]*Clues
	about     map[*catalog.Relation]*Clues
	readers   map[*catalog.Relation][]*catalog.Relation
	exposed   map[Term]bool
	sources   map[Term]Term
	keys      map[Term][][2]Term
	settings  map[string]value // the headers, cookies and claims that some function copies into each
	all       *Clues

	mutex       sync.Mutex // for what is read only when it is asked for
	expressions map[expressionKey]*Clues
}

// Read reads every policy, trigger, function and view of a catalog.
func Read(c *catalog.Catalog) *Book {
	b := &Book{
		Catalog: c, expressions: map[expressionKey]*Clues{}, parsed: map[string][]sqltree.Statement{}, watched: map[Term]bool{},
		bodies: map[*catalog.Function][]sqltree.Piece{}, policies: map[*catalog.Policy]*Clues{},
		functions: map[*catalog.Function]*Clues{}, tables: map[*catalog.Relation]*Clues{}, triggers: map[*catalog.Relation]*Clues{},
		about: map[*catalog.Relation]*Clues{}, readers: map[*catalog.Relation][]*catalog.Relation{}, exposed: map[Term]bool{},
		sources: map[Term]Term{}, keys: map[Term][][2]Term{}, settings: map[string]value{},
	}
	b.readSettings()
	for _, relation := range c.Relations {
		b.readRelation(relation)
	}
	for _, f := range c.Functions {
		if f.Platform || f.Returns == "trigger" {
			continue
		}
		t := b.tracer()
		t.inline(f, params(f), nil)
		b.functions[f] = Join(t.Clues)
		if f.Definer {
			b.expose(t.Clues)
		}
	}
	for relation, about := range b.about {
		b.about[relation] = Join(about)
	}
	clear(b.parsed) // the trees are large, and few are needed again
	clear(b.bodies)
	return b
}

// readSettings finds the settings that stand for something which comes with the request, as a pre-request function makes them.
func (b *Book) readSettings() {
	for _, f := range b.Catalog.Functions {
		if !strings.Contains(strings.ToLower(f.Body), "set_config") {
			continue
		}
		t := b.tracer()
		t.inline(f, nil, nil)
		for _, setting := range t.Assigned {
			if strings.HasPrefix(setting.Name, Setting+"/") {
				b.settings[setting.Name] = ordered.Distinct(append(b.settings[setting.Name], t.Against(setting, Claim)...))
			}
		}
	}
}

func (b *Book) readRelation(relation *catalog.Relation) {
	if relation.Definition != "" {
		t := b.tracer()
		for _, o := range t.statement(relation.Definition, &scope{}) {
			if len(o.value) == 1 && o.value[0].Kind == Column {
				b.sources[Col(relation, o.name)] = o.value[0]
			}
		}
		b.tables[relation] = Join(t.Clues)
		b.expose(t.Clues)
		return
	}
	var policies []*Clues
	for _, policy := range relation.Policies {
		b.policies[policy] = b.Expression(relation, policy.Using, policy.WithCheck)
		if slices.ContainsFunc(slices.Collect(maps.Keys(relation.Grants)), policy.Binds) || len(policy.APIRoles) > 0 {
			policies = append(policies, b.policies[policy])
		}
	}
	all := Join(policies...)
	b.tables[relation] = all
	for _, read := range all.Reads {
		b.readers[read] = append(b.readers[read], relation)
	}
	for _, term := range all.Terms {
		if term.Kind == Column {
			b.entry(term.Relation).Terms = append(b.entry(term.Relation).Terms, term)
		}
	}
	for _, pair := range all.Pairs {
		if pair[0].Kind == Column {
			b.entry(pair[0].Relation).Pairs = append(b.entry(pair[0].Relation).Pairs, pair)
		} else if column := Col(pair[0].Relation, pair[0].Name); pair[0].Kind == Field {
			b.keys[column] = ordered.Add(b.keys[column], pair)
		}
	}
	t := b.tracer()
	row := []source{{alias: "new", relation: relation}, {alias: "old", relation: relation}}
	for _, trigger := range relation.Triggers {
		for _, f := range b.Catalog.FunctionsNamed(trigger.FunctionSchema, trigger.FunctionName) {
			t.inline(f, nil, row)
		}
		if _, when, found := strings.Cut(trigger.Definition, " WHEN "); found {
			when, _, _ = strings.Cut(when, " EXECUTE FUNCTION ")
			t.statement("select where "+when, &scope{records: row})
		}
	}
	b.triggers[relation] = Join(t.Clues)
}

func (b *Book) entry(relation *catalog.Relation) *Clues {
	if b.about[relation] == nil {
		b.about[relation] = &Clues{}
	}
	return b.about[relation]
}

func (b *Book) expose(c *Clues) {
	for _, term := range c.Terms {
		b.exposed[term] = true
	}
	for _, term := range c.Tested {
		b.watched[term] = true
	}
}

// Expression reads expressions on a row of a relation, such as a default or a check.
func (b *Book) Expression(relation *catalog.Relation, expressions ...string) *Clues {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	key := expressionKey{relation, strings.Join(expressions, "\x00")}
	if b.expressions[key] != nil {
		return b.expressions[key]
	}
	t := b.tracer()
	for _, expression := range expressions {
		if expression != "" {
			t.statement("select where "+expression, &scope{sources: []source{{alias: relation.Name, relation: relation.Root()}}})
		}
	}
	b.expressions[key] = Join(t.Clues)
	return b.expressions[key]
}

type expressionKey struct {
	relation *catalog.Relation
	sql      string
}

// Policy gives the clues of one policy.
func (b *Book) Policy(policy *catalog.Policy) *Clues { return orNone(b.policies[policy]) }

// Relation gives the clues of a view's query, or of those policies of a table that bind an API role.
func (b *Book) Relation(relation *catalog.Relation) *Clues { return orNone(b.tables[relation]) }

// Triggers gives the clues of a table's triggers.
func (b *Book) Triggers(relation *catalog.Relation) *Clues { return orNone(b.triggers[relation]) }

// Function gives the clues of a function, with Param terms for its arguments.
func (b *Book) Function(f *catalog.Function) *Clues { return orNone(b.functions[f]) }

// About gives what all policies say of a table's columns. Each of its Pairs starts with one of them.
func (b *Book) About(relation *catalog.Relation) *Clues { return orNone(b.about[relation]) }

// AboutKeys gives what all policies pair the keys of a JSON column with. Each pair starts with a Field.
func (b *Book) AboutKeys(column Term) [][2]Term { return b.keys[column] }

// Readers gives the tables whose policies look up rows of a relation.
func (b *Book) Readers(relation *catalog.Relation) []*catalog.Relation { return b.readers[relation] }

// Exposed reports whether a view or a security definer function names a column.
func (b *Book) Exposed(column Term) bool { return b.exposed[column] }

// Watched reports whether a condition in a view or in a security definer function names a column.
func (b *Book) Watched(column Term) bool { return b.watched[column] }

// All gives the clues of every policy, view, trigger and function together.
func (b *Book) All() *Clues {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.all == nil {
		var all []*Clues
		for _, relation := range b.Catalog.Relations {
			all = append(all, b.Relation(relation), b.Triggers(relation))
		}
		for _, f := range b.Catalog.Functions {
			all = append(all, b.Function(f))
		}
		b.all = Join(all...)
	}
	return b.all
}

// Source gives the table's column that a view's column shows. It is the zero Term when there is no such one.
func (b *Book) Source(column Term) Term { return b.sources[column] }

func orNone(c *Clues) *Clues {
	if c == nil {
		return &Clues{}
	}
	return c
}
