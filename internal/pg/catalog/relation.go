package catalog

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgassay/pgassay/internal/record"
)

// The platform's tables that a project builds on.
const (
	AuthUsers        = "auth.users"
	StorageObjects   = "storage.objects"
	StorageBuckets   = "storage.buckets"
	RealtimeMessages = "realtime.messages"
)

// Kind is a kind of relation.
type Kind string

// The kinds, as pg_class spells them.
const (
	Table            Kind = "r"
	PartitionedTable Kind = "p"
	View             Kind = "v"
	MaterializedView Kind = "m"
	ForeignTable     Kind = "f"
)

// Relation is a table or a view.
type Relation struct {
	OID          uint32
	Schema, Name string
	SQL          string // schema.name, quoted where it must be
	Kind         Kind
	Platform     bool // it is Supabase's, and not the project's
	Owner        string
	Alterable    bool // the session's role has the owner's rights
	RLS          bool
	ForceRLS     bool
	Columns      []*Column
	ForeignKeys  []*ForeignKey
	Indexes      []*Index
	Checks       []*Check
	Policies     []*Policy
	Triggers     []*Trigger
	Rewritten    []record.Op      // the writes that it has a rule for
	Grants       map[string]Grant // by API role

	Parent       *Relation   `json:"-"` // of a partition
	Partitions   []*Relation `json:"-"`
	PartitionKey []string    // the columns that a partitioned table is split by
	Bound        string      // the condition on a partition's rows

	Definition string      // a view's query
	Invoker    bool        // a view with security_invoker
	Reads      []*Relation `json:"-"` // what a view's query names

	ParentOID uint32
	ReadOIDs  []uint32
}

// Grant is what an API role may do to a relation. It is empty without USAGE on the schema.
type Grant struct {
	Select, Insert, Update []string // the columns
	Delete                 bool
}

// Allows reports whether the role holds the privilege, on one column at least.
func (g Grant) Allows(op record.Op) bool {
	return op == record.Select && len(g.Select) > 0 || op == record.Insert && len(g.Insert) > 0 ||
		op == record.Update && len(g.Update) > 0 || op == record.Delete && g.Delete
}

// Column is a column of a relation.
type Column struct {
	Name      string
	SQL       string // the name, quoted where it must be
	TypeSQL   string // with its modifier, such as "character varying(20)"
	Type      *Type  `json:"-"`
	MaxLength int    // of varchar(n) and char(n); 0 for no limit
	NotNull   bool
	Default   string // the expression, also of a generated column
	Identity  string // "a" for always, "d" for by default
	Generated bool
	TypeOID   uint32
}

// Type is a data type, with domains resolved.
type Type struct {
	OID        uint32
	SQL        string   // the type's own name
	Base       string   // the pg_type name under any domains, such as "uuid", "int8" or "_text"
	BaseSQL    string   // the same type, as a cast names it
	Category   string   // pg_type.typcategory: S for strings, N for numbers, E for enums, A for arrays, ...
	Labels     []string // of an enum, in order
	Checks     []string // of its domains, as expressions on VALUE
	NotNull    bool     // a domain forbids null
	HasDefault bool     // a domain gives a default
	Fields     int      // of a composite type
	Element    *Type    `json:"-"` // of an array
	ElementOID uint32
}

// ForeignKey is a foreign key constraint.
type ForeignKey struct {
	Name       string
	Columns    []string
	To         *Relation `json:"-"` // nil when it lies in a schema that is not read
	ToColumns  []string
	OnDelete   string // "no action", "restrict", "cascade", "set null" or "set default"
	Deferrable bool
	ToOID      uint32
}

// Index is an index, also one behind a primary key, a unique or an exclusion constraint.
type Index struct {
	Name       string
	Columns    []string // the key, in order; "" stands for an expression
	Primary    bool
	Unique     bool
	Exclusion  bool
	Predicate  string // of a partial index
	Definition string
}

// Check is a check constraint.
type Check struct {
	Name    string
	Columns []string
	Expr    string
}

// All is the Command of a policy that covers every operation.
const All record.Op = "all"

// Policy is a row level security policy.
type Policy struct {
	Name       string
	Command    record.Op
	Permissive bool
	Roles      []string // as written; "public" when there is no TO
	APIRoles   []string // those of anon and authenticated that it binds
	Using      string   // empty when absent
	WithCheck  string   // empty when absent
}

// Covers reports whether the policy is for an operation.
func (p *Policy) Covers(op record.Op) bool { return p.Command == All || p.Command == op }

// Binds reports whether the policy applies to an API role. Any other role that a token names is taken to inherit from authenticated.
func (p *Policy) Binds(role string) bool {
	if role == Anon || role == Authenticated {
		return slices.Contains(p.APIRoles, role)
	}
	return slices.Contains(p.Roles, role) || slices.Contains(p.Roles, "public") || slices.Contains(p.APIRoles, Authenticated)
}

// SQL names a policy of a table, as ALTER POLICY and DROP POLICY take it.
func (p *Policy) SQL(table *Relation) string {
	return pgx.Identifier{p.Name}.Sanitize() + " on " + table.SQL
}

// Alter gives the statement that sets those of a policy's expressions that are not empty.
func (p *Policy) Alter(table *Relation, using, withCheck string) string {
	statement := "alter policy " + p.SQL(table)
	if using != "" {
		statement += "\n  using (" + using + ")"
	}
	if withCheck != "" {
		statement += "\n  with check (" + withCheck + ")"
	}
	return statement
}

// Trigger is an enabled trigger that a user created.
type Trigger struct {
	Name           string
	Before         bool
	Events         []record.Op
	FunctionSchema string
	FunctionName   string
	Definition     string
}

// Object gives the unquoted schema.name that records use.
func (r *Relation) Object() string { return r.Schema + "." + r.Name }

// Alias gives the name by which a policy or a query refers to the relation.
func (r *Relation) Alias() string { return pgx.Identifier{r.Name}.Sanitize() }

// IsTable reports whether the relation stores rows that row level security can guard.
func (r *Relation) IsTable() bool { return r.Kind == Table || r.Kind == PartitionedTable }

// Intercepts reports whether a write to the relation runs the project's own code: a trigger, or a rewrite rule.
func (r *Relation) Intercepts() bool { return len(r.Triggers) > 0 || len(r.Rewritten) > 0 }

// Root gives the table that a partition is part of, or else the relation itself.
func (r *Relation) Root() *Relation {
	for r.Parent != nil {
		r = r.Parent
	}
	return r
}

// PartitionedBy reports whether a column decides, at any level, which partition a row goes to.
func (r *Relation) PartitionedBy(column string) bool {
	return slices.Contains(r.PartitionKey, column) || slices.ContainsFunc(r.Partitions, func(p *Relation) bool { return p.PartitionedBy(column) })
}

// Column finds a column by name. It gives nil when there is none.
func (r *Relation) Column(name string) *Column {
	for _, column := range r.Columns {
		if column.Name == name {
			return column
		}
	}
	return nil
}

// ColumnList gives some columns as a select names them.
func (r *Relation) ColumnList(names []string) string {
	columns := make([]string, len(names))
	for i, name := range names {
		columns[i] = r.Column(name).SQL
	}
	return strings.Join(columns, ", ")
}

// PrimaryKey gives the columns of the primary key, if there is one.
func (r *Relation) PrimaryKey() []string {
	for _, index := range r.Indexes {
		if index.Primary {
			return index.Columns
		}
	}
	return nil
}

// PoliciesFor gives the policies that bind an API role for an operation.
func (r *Relation) PoliciesFor(op record.Op, role string) []*Policy {
	var found []*Policy
	for _, policy := range r.Policies {
		if policy.Covers(op) && policy.Binds(role) {
			found = append(found, policy)
		}
	}
	return found
}
