// Package owners works out whose rows each table holds: a user's, a tenant's, a parent row's owner's, or nobody's.
// It goes by keys and defaults, and takes from policies only which columns hold what. It is a pure function of the catalog.
package owners

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// The kinds of owner.
const (
	User   = "user"
	Tenant = "tenant"
	Parent = "parent"
	Nobody = "nobody"
)

// Model is the ownership of every table.
type Model struct {
	Book        *refs.Book
	Tables      []*Table // the project's, without partitions
	Users       *Table   // auth.users
	Accounts    []*Table // the Auth service's others about users, where the project's code names them
	Memberships []*Membership

	tables map[*catalog.Relation]*Table
}

// Table is a table, and the ways in which its rows lead to people.
type Table struct {
	*catalog.Relation
	By         string
	Owner      *Link // nil for a tenant itself, and for nobody
	Links      []*Link
	Children   []*Link     // the links of other tables that point here
	Personal   bool        // it has one row for each user, so a link to it names a user
	Membership *Membership // when its rows make users members
	Tenancy    *Membership // whose members its rows belong to, or sit under
	// Bestows is set when merely having a row may give a user powers over others, as in a table of administrators.
	// An ordinary user has no such row.
	Bestows bool
	Values  map[string]any // from the settings
}

// Link is a reference from a row: a foreign key, or columns that are used as one.
type Link struct {
	From      *Table
	Columns   []string
	To        *Table // nil for a label
	ToColumns []string
	// Label names a value that a tenant's rows, members and claims have in common, with no table behind it.
	Label     string
	Optional  bool // it may be null
	Many      bool // the column is an array of references, or a JSON document with some in it
	Consulted bool // some policy names the column
	// Within is the path to the reference in that document, and Beside the constants that policies look for in the same item.
	Within string
	Beside map[string]string
}

// Membership is a table whose rows make users members of tenants.
type Membership struct {
	Table  *Table
	Member *Link
	Tenant *Link
	Role   string   // the column; empty when members are all alike
	Roles  []string // its values, from the highest down
}

// IsUser reports whether a link names a user.
func (l *Link) IsUser() bool { return l.To != nil && l.To.Personal }

// IsParent reports whether a link leads to a tenant, or to a row that is somebody's.
func (l *Link) IsParent() bool { return !l.IsUser() && (l.To == nil || l.To.By != Nobody) }

// Name gives a link's columns, for a person.
func (l *Link) Name() string { return strings.Join(l.Columns, ", ") }

// LinkOn gives the first link that uses a column, or nil.
func (t *Table) LinkOn(column string) *Link {
	return t.find(func(l *Link) bool { return slices.Contains(l.Columns, column) })
}

// LinkOrKey reports whether a column only says which row this is, or which others it points at.
func (t *Table) LinkOrKey(column string) bool {
	return t.LinkOn(column) != nil || slices.Contains(t.PrimaryKey(), column)
}

// Where gives the links that pass a test.
func (t *Table) Where(test func(*Link) bool) []*Link {
	return slices.DeleteFunc(slices.Clone(t.Links), func(l *Link) bool { return !test(l) })
}

func (t *Table) find(test func(*Link) bool) *Link {
	if i := slices.IndexFunc(t.Links, test); i >= 0 {
		return t.Links[i]
	}
	return nil
}

func (t *Table) linksTo(other *Table) bool {
	return t.find(func(l *Link) bool { return l.To == other }) != nil
}

// UniqueOn reports whether no two rows can agree on all of some columns.
func (t *Table) UniqueOn(columns ...string) bool {
	return slices.ContainsFunc(t.Indexes, func(index *catalog.Index) bool {
		return index.Unique && index.Predicate == "" &&
			!slices.ContainsFunc(index.Columns, func(c string) bool { return !slices.Contains(columns, c) })
	})
}

// Of gives the table that holds a relation's rows, or nil for a view.
func (m *Model) Of(relation *catalog.Relation) *Table {
	if relation == nil {
		return nil
	}
	return m.tables[relation.Root()]
}

// Infer builds the model. It fails when a correction names something that does not exist.
func Infer(book *refs.Book, corrections map[string]config.Table) (*Model, error) {
	m := &Model{Book: book, tables: map[*catalog.Relation]*Table{}}
	for _, relation := range book.Catalog.Relations {
		if relation.IsTable() && relation.Parent == nil {
			t := &Table{Relation: relation, By: Nobody}
			m.tables[relation] = t
			if !relation.Platform {
				m.Tables = append(m.Tables, t)
			}
		}
	}
	if m.Users = m.Of(book.Catalog.Relation(catalog.AuthUsers)); m.Users == nil {
		return nil, fmt.Errorf("the database has no table %s, so it is not a Supabase database", catalog.AuthUsers)
	}
	m.Users.Personal, m.Users.By = true, User
	m.link()
	fixed, err := m.correct(corrections)
	if err != nil {
		return nil, err
	}
	m.findPersonal()
	for _, t := range m.Tables {
		if !fixed[t] {
			t.Membership = m.membership(t)
		}
		if t.Membership != nil {
			m.findRoles(t.Membership)
			m.Memberships = append(m.Memberships, t.Membership)
		}
	}
	m.settle(fixed)
	for _, t := range m.Tables {
		t.Bestows = m.bestows(t)
		for _, l := range t.Links {
			l.Consulted = book.About(t.Relation).Names(refs.Col(t.Relation, l.Name()))
		}
	}
	m.findAccounts()
	return m, nil
}

// findPersonal marks the tables with one row for each user.
func (m *Model) findPersonal() {
	for changed := true; changed; {
		changed = false
		for _, t := range m.Tables {
			own := t.find(func(l *Link) bool { return l.IsUser() && l.To != t && !l.Many && t.UniqueOn(l.Columns...) })
			if t.Personal || own == nil {
				continue
			}
			if slices.Equal(own.Columns, t.PrimaryKey()) || len(t.Children) == 0 || hints.Person.In(t.Name) || m.standsIn(t) {
				t.Personal, changed = true, true
				if t.Owner == nil {
					t.Owner = own
				}
			}
		}
	}
}

// standsIn reports whether other tables use a table's rows as people, and not as something that people join.
func (m *Model) standsIn(t *Table) bool {
	return !slices.ContainsFunc(t.Children, func(l *Link) bool {
		return hints.Member.In(l.From.Name) && l.From.find(func(other *Link) bool { return other != l && other.IsUser() }) != nil
	})
}

// settle gives each table its owner, from those that name a user or a tenant outwards along the keys.
func (m *Model) settle(fixed map[*Table]bool) {
	for _, membership := range m.Memberships {
		t := membership.Table
		t.Tenancy = membership
		if t.By, t.Owner = Tenant, membership.Tenant; t.Personal {
			t.By, t.Owner = User, membership.Member
		}
		if root := membership.Tenant.To; root != nil && root.Tenancy == nil && !fixed[root] {
			root.By, root.Tenancy = Tenant, membership
			// A document that is shared with a few others is still its author's.
			own := root.find(func(l *Link) bool { return l.IsUser() && !l.Optional && m.asked(l) })
			if own != nil && !hints.Tenant.In(root.Name) && root.Membership == nil {
				root.By, root.Owner = User, own
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, t := range m.Tables {
			unsettled := t.By == Nobody && (!fixed[t] || t.Owner != nil)
			if unsettled && t.find(func(l *Link) bool { return l.IsUser() || l.IsParent() }) != nil {
				t.By, changed = Parent, true // for now: the best link can be told only when all are known
			}
			if t.Tenancy == nil && t.By != Nobody {
				t.Tenancy = m.tenancy(t)
				changed = changed || t.Tenancy != nil
			}
		}
	}
	for _, t := range m.Tables {
		if t.By == Parent {
			m.choose(t)
		}
	}
}

// tenancy finds the membership that a table's parents or labels lead to.
func (m *Model) tenancy(t *Table) *Membership {
	for _, l := range t.Links {
		if l.To != nil && !l.IsUser() && l.To.Tenancy != nil {
			return l.To.Tenancy
		}
		for _, membership := range m.Memberships {
			if l.Label != "" && l.Label == membership.Tenant.Label {
				return membership
			}
		}
	}
	return nil
}

// choose picks the owner of a table among its links.
func (m *Model) choose(t *Table) {
	policies := m.Book.Relation(t.Relation)
	user := best(t.Where((*Link).IsUser), m.userScore)
	parent := best(t.Where(func(l *Link) bool { return l.IsParent() && l.To != t }), func(l *Link) int {
		return score(!l.Optional, policies.Names(refs.Col(t.Relation, l.Columns[0])), isTenant(l), len(l.Columns) == 1)
	})
	switch {
	case t.Owner != nil:
	case user == nil || parent == nil:
		t.Owner = cmp.Or(user, parent)
	case (isTenant(parent) || t.Tenancy != nil) && m.outweighs(parent, user):
		t.Owner = parent
	case !m.asked(user) && !parent.Optional && (user.Optional || m.looksUp(parent)):
		t.Owner = parent
	default:
		t.Owner = user
	}
	switch {
	case t.Owner == nil:
		t.By = Nobody
	case t.Owner.IsUser():
		t.By = User
	case isTenant(t.Owner):
		t.By = Tenant
	}
}

// outweighs reports whether a row inside a tenant goes by its parent rather than by its user.
func (m *Model) outweighs(parent, user *Link) bool {
	return !m.asked(user) || m.looksUp(parent) && !parent.Optional
}

func isTenant(l *Link) bool {
	if l.To == nil {
		return true
	}
	return l.To.Tenancy != nil && l.To.Tenancy.Tenant.To == l.To ||
		l.To.find(func(own *Link) bool { return own.Label != "" && l.To.UniqueOn(own.Columns...) }) != nil
}

// asked reports whether a policy of the table asks if a link names the signed-in user.
func (m *Model) asked(l *Link) bool { return asks(m.Book.Relation(l.From.Relation), l) }

func asks(policies *refs.Clues, l *Link) bool {
	column := refs.Col(l.From.Relation, l.Columns[0])
	joined := func(other refs.Term) bool { return l.To != nil && other.Relation == l.To.Relation }
	within := refs.Term{Kind: refs.Field, Relation: column.Relation, Name: column.Name, Key: l.Within}
	return len(policies.Against(column, refs.Me)) > 0 ||
		slices.ContainsFunc(policies.Pairs, func(pair [2]refs.Term) bool { return pair[0] == within && pair[1].IsCaller() }) ||
		slices.Contains(policies.Against(column, refs.Claim), refs.Term{Kind: refs.Claim, Name: refs.Email}) ||
		slices.ContainsFunc(policies.Against(column, refs.Column), joined)
}

// looksUp reports whether the table's read policies go by a link.
func (m *Model) looksUp(l *Link) bool {
	return slices.ContainsFunc(l.From.PoliciesFor(record.Select, catalog.Authenticated), func(p *catalog.Policy) bool {
		return m.Book.Policy(p).Names(refs.Col(l.From.Relation, l.Columns[0]))
	})
}

func (m *Model) userScore(l *Link) int {
	name := l.Columns[0]
	writes := slices.ContainsFunc(l.From.PoliciesFor(record.Insert, catalog.Authenticated), func(p *catalog.Policy) bool {
		return asks(m.Book.Policy(p), l)
	})
	owns := hints.Owner.In(name) && !hints.Audit.In(name)
	return score(m.asked(l), !l.Many, writes, !l.Optional, owns, m.defaultsToMe(l.From, name), hints.Author.In(name))
}

// bestows looks for a table that code consults about the user alone, and not about the row that it guards.
func (m *Model) bestows(t *Table) bool {
	namesRow := func(c *catalog.Column) bool { // of whichever table another column says, so that it has no foreign key
		stem, isID := strings.CutSuffix(c.Name, "_id")
		return isID && c.NotNull && t.LinkOn(c.Name) == nil && t.Column(stem+"_type") != nil
	}
	if t.By != User || t.Membership != nil || t.find((*Link).IsParent) != nil || slices.ContainsFunc(t.Columns, namesRow) {
		return false
	}
	switch {
	case len(m.Book.Readers(t.Relation)) == 0:
		return m.isRoll(t) || m.feedsToken(t)
	case len(t.Children) > 0 && !m.askedAlone(t): // its rows are people, whom policies look up only to find their rows
		return false
	case hints.Office.In(t.Name) || m.isRoll(t):
		return true
	}
	tied := slices.ContainsFunc(m.Book.About(t.Relation).Pairs, func(pair [2]refs.Term) bool {
		other := m.Of(pair[1].Relation)
		return pair[1].Kind == refs.Column && other != nil && (other.ByPath() || other.By != Nobody && !other.Personal)
	})
	closed := t.Personal && len(t.PoliciesFor(record.Insert, catalog.Authenticated)) == 0 && !m.madeAtSignUp(t)
	return !tied && !hints.Person.In(t.Name) && (len(t.Children) == 0 || closed)
}

// feedsToken reports whether an access token hook looks a user up in a table on which neither signing up nor a request puts them.
func (m *Model) feedsToken(t *Table) bool {
	user := refs.Argument(0)
	user.Key = "user_id"
	hook := func(f *catalog.Function) bool {
		return strings.Contains(f.Body, "claims") && slices.Contains(m.Book.Function(f).Against(user, refs.Column), t.ownerTerm())
	}
	closed := len(t.PoliciesFor(record.Insert, catalog.Authenticated)) == 0 && !m.madeAtSignUp(t)
	everybodys := hints.Person.In(t.Name) && !hints.Office.In(t.Name)
	return closed && len(t.Children) == 0 && !everybodys && slices.ContainsFunc(m.Book.Catalog.Functions, hook)
}

func (t *Table) ownerTerm() refs.Term { return refs.Col(t.Relation, t.Owner.Columns[0]) }

// askedAlone reports whether some policy looks a table up, joins none of its columns to any other's, and asks for no flag that a
// new row lacks.
func (m *Model) askedAlone(t *Table) bool {
	joins := func(pair [2]refs.Term) bool {
		return pair[0].Relation == t.Relation && pair[1].Kind == refs.Column && pair[1].Relation != t.Relation
	}
	alone := func(policy *catalog.Policy) bool {
		clues := m.Book.Policy(policy)
		flagged := slices.ContainsFunc(clues.Terms, func(term refs.Term) bool {
			return term.Relation == t.Relation && t.Column(term.Name).Default == "false" && !hints.Ended.In(term.Name)
		})
		keyed := slices.ContainsFunc(t.Children, func(l *Link) bool { // it means to join them, and a bare name has gone astray
			key := l.ToColumns[0]
			return slices.Contains(l.From.Policies, policy) && t.LinkOn(key) == nil && clues.Names(refs.Col(t.Relation, key))
		})
		return slices.Contains(clues.Reads, t.Relation) && !slices.ContainsFunc(clues.Pairs, joins) && !flagged && !keyed
	}
	return slices.ContainsFunc(m.Book.Readers(t.Relation), func(reader *catalog.Relation) bool {
		return slices.ContainsFunc(reader.Policies, alone)
	})
}

// isRoll looks for a list of users in which code looks up their caller, and on which nobody is put by signing up.
// Either its name is an office's, or all that counts is to be on it, and no request puts anybody there.
func (m *Model) isRoll(t *Table) bool {
	code := m.Book.All()
	consults := func(f *catalog.Function) bool {
		return len(m.Book.Function(f).Against(refs.Col(t.Relation, t.Owner.Columns[0]), refs.Me)) > 0
	}
	if t.Owner == nil || m.madeAtSignUp(t) || !slices.ContainsFunc(m.Book.Catalog.Functions, consults) && !m.askedAlone(t) {
		return false
	}
	other := func(term refs.Term) bool { return term.Relation == t.Relation && term.Name != t.Owner.Columns[0] }
	closed := len(t.PoliciesFor(record.Insert, catalog.Authenticated)) == 0 && !slices.Contains(code.Writes, t.Relation)
	bare := !slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool {
		return t.LinkOn(c.Name) == nil && c.NotNull && c.Default == "" && c.Identity == ""
	})
	onlyList := t.Personal && len(t.Children) == 0 && closed && bare
	return hints.Office.In(t.Name) || onlyList && !slices.ContainsFunc(code.Terms, other)
}

func (m *Model) madeAtSignUp(t *Table) bool {
	return slices.Contains(m.Book.Triggers(m.Users.Relation).Writes, t.Relation)
}

// score ranks by tests, of which an earlier outweighs all later ones.
func score(tests ...bool) int {
	n := 0
	for _, passed := range tests {
		if n *= 2; passed {
			n++
		}
	}
	return n
}

// best gives the first item with the highest score, or the zero value.
func best[T any](items []T, score func(T) int) (top T) {
	high := -1
	for _, item := range items {
		if n := score(item); n > high {
			top, high = item, n
		}
	}
	return top
}

// Record gives a table's ownership as the table record has it.
func (t *Table) Record() record.Ownership {
	o := record.Ownership{By: t.By, Text: "nobody"}
	if t.Owner != nil {
		o.Column = t.Owner.Name()
	}
	switch {
	case t.By == User:
		o.Text = "the user in " + o.Column
	case t.By == Parent:
		o.Via = t.Owner.To.Object()
		o.Text = fmt.Sprintf("the owner of the %s row in %s", o.Via, o.Column)
	case t.By == Tenant && t.Tenancy == nil:
		o.Text = fmt.Sprintf("the tenant in %s, which the user's token names", o.Column)
	case t.By == Tenant && t.Owner == nil:
		o.Via = t.Tenancy.Table.Object()
		o.Text = "its members in " + o.Via
	case t.By == Tenant:
		o.Via = t.Tenancy.Table.Object()
		o.Text = fmt.Sprintf("the tenant in %s, whose members are in %s", o.Column, o.Via)
	}
	return o
}
