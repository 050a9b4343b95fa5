package owners

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// The usual names of a column that holds a user's id, and of a table of users.
var (
	userColumn = regexp.MustCompile(`^((auth_)?user|owner|author|creator|profile)_?(id|uuid|uid)$|^(id_user|owner|uid|created_by|auth_id)$`)
	userTable  = regexp.MustCompile(`^((app_)?user|(user_?)?profile)s?$`)
)

// link finds every table's links: its foreign keys, and then what defaults, policies and names show.
func (m *Model) link() {
	for _, t := range m.Tables {
		for _, key := range t.ForeignKeys {
			if to := m.Of(key.To); to != nil {
				t.add(&Link{Columns: key.Columns, To: to, ToColumns: key.ToColumns})
			}
		}
	}
	byName := map[string]*Table{}
	for _, t := range m.Tables {
		byName[t.Schema+"."+hints.Snake(t.Name)] = t
	}
	labels := map[string]string{} // by column name
	for _, guess := range []func(*Table, *catalog.Column) *Link{
		m.userLink,
		m.likeUserLink,
		m.joinLink,
		func(t *Table, c *catalog.Column) *Link { return m.labelLink(t, c, labels) },
		func(t *Table, c *catalog.Column) *Link { return m.namedLink(t, c, byName, labels) },
	} {
		for _, t := range m.Tables {
			for _, column := range t.Columns {
				if t.LinkOn(column.Name) != nil || column.Generated || !holdsKey(column.Type) {
					continue
				}
				if l := guess(t, column); l != nil {
					l.Columns, l.Many = []string{column.Name}, column.Type.Element != nil
					t.add(l)
				}
			}
		}
	}
	for _, t := range m.Tables {
		m.linkDocuments(t)
	}
}

func holdsKey(t *catalog.Type) bool {
	if t.Element != nil {
		t = t.Element
	}
	return t.Base == "uuid" || t.Base == "ltree" || t.Category == "S" || strings.HasPrefix(t.Base, "int") && t.Category == "N"
}

func (t *Table) add(l *Link) {
	l.From = t
	l.Optional = slices.ContainsFunc(l.Columns, func(name string) bool { return !t.Column(name).NotNull && !t.Column(name).Type.NotNull })
	t.Links = append(t.Links, l)
	if l.To != nil {
		l.To.Children = append(l.To.Children, l)
	}
}

func (m *Model) toUser(column string) *Link { return &Link{To: m.Users, ToColumns: []string{column}} }

func (m *Model) defaultsToMe(t *Table, column string) bool {
	expression := t.Column(column).Default
	return strings.Contains(expression, "(") && len(m.Book.Expression(t.Relation, expression).Reads) == 0 &&
		m.Book.Expression(t.Relation, expression).Names(refs.Term{Kind: refs.Me})
}

// said gives what policies and the sign-up trigger pair a column with.
func (m *Model) said(t *Table, column string, kind refs.Kind) []refs.Term {
	term := refs.Col(t.Relation, column)
	return slices.Concat(m.Book.About(t.Relation).Against(term, kind), m.Book.Triggers(m.Users.Relation).Against(term, kind))
}

// userLink finds a column that holds a user's id or address without a foreign key.
func (m *Model) userLink(t *Table, column *catalog.Column) *Link {
	if column.Type.Category == "N" {
		return nil
	}
	switch {
	case m.defaultsToMe(t, column.Name), m.holdsUser(t, column.Name) && !m.ownID(t, column):
		return m.toUser("id")
	case slices.Contains(m.said(t, column.Name, refs.Claim), refs.Term{Kind: refs.Claim, Name: refs.Email}),
		slices.Contains(m.Book.About(t.Relation).Against(refs.Col(t.Relation, column.Name), refs.Column),
			refs.Col(m.Users.Relation, "email")):
		return m.toUser("email")
	}
	return nil
}

// likeUserLink finds a column that has the name and the type of one in which another table holds a user's id.
func (m *Model) likeUserLink(t *Table, column *catalog.Column) *Link {
	alike := func(l *Link) bool {
		other := l.From.Column(l.Columns[0])
		same := other.Name == column.Name && other.Type == column.Type
		return same && l.ToColumns[0] == "id" && !slices.Contains(l.From.PrimaryKey(), other.Name)
	}
	isID := column.Type.Base == "uuid" || hints.Identifier.In(column.Name)
	if isID && len(t.Links) == 0 && column.NotNull && column.Default == "" && slices.ContainsFunc(m.Users.Children, alike) {
		return m.toUser("id")
	}
	return nil
}

// holdsUser reports whether a column, or one that points at it, is paired with a user's id.
func (m *Model) holdsUser(t *Table, column string) bool {
	paired := func(t *Table, column string) bool {
		if slices.ContainsFunc(m.Book.Triggers(m.Users.Relation).Against(refs.Col(t.Relation, column), refs.Claim), refs.Term.Forgeable) {
			return len(m.Book.About(t.Relation).Against(refs.Col(t.Relation, column), refs.Me)) > 0 // the id only stands in for a chosen name
		}
		return len(m.said(t, column, refs.Me)) > 0 || slices.Contains(m.said(t, column, refs.Column), refs.Col(m.Users.Relation, "id"))
	}
	pointed := func(l *Link) bool { return slices.Equal(l.ToColumns, []string{column}) && paired(l.From, l.Columns[0]) }
	return paired(t, column) || !t.linksTo(m.Users) && slices.ContainsFunc(t.Children, pointed)
}

// ownID reports whether a column is a row's own random id, which only some rows, or only a mistaken policy, equate with a user's.
func (m *Model) ownID(t *Table, column *catalog.Column) bool {
	person := hints.Person.In(t.Name)
	namesUser := func(l *Link) bool { return l.To == m.Users && (!person || !hints.Audit.In(l.Columns[0])) }
	joined := func(l *Link) bool {
		return hints.Member.In(l.From.Name) && !m.holdsUser(l.From, l.Columns[0]) && !userTable.MatchString(hints.English(t.Name))
	}
	random := column.Type.Element == nil && strings.Contains(column.Default, "uuid")
	return random && (t.find(namesUser) != nil || slices.ContainsFunc(t.Children, joined))
}

// joinLink finds a column that a policy joins to another table's key, or to a column that points at one, or by which a trigger
// finds the row that it writes.
func (m *Model) joinLink(t *Table, column *catalog.Column) *Link {
	if slices.Equal(t.PrimaryKey(), []string{column.Name}) || t.UniqueOn(column.Name) && m.Random(t, column) {
		return nil
	}
	own, triggers := refs.Col(t.Relation, column.Name), m.Book.Triggers(t.Relation)
	written := slices.DeleteFunc(triggers.Compared(own, refs.Column), func(other refs.Term) bool {
		to := m.Of(other.Relation)
		return to == nil || len(t.Links) == 0 || !slices.Contains(triggers.Writes, to.Relation) || !to.UniqueOn(other.Name)
	})
	for _, term := range slices.Concat(m.Book.About(t.Relation).Against(own, refs.Column), written) {
		if l := m.joinedTo(t, term, t.UniqueOn(column.Name)); l != nil {
			return l
		}
	}
	return nil
}

// joinedTo gives the link of a table's value that is joined to a column. A unique value is no reference to that column's own row.
func (m *Model) joinedTo(t *Table, term refs.Term, unique bool) *Link {
	other := m.Of(term.Relation)
	if other == nil || other.Platform || term.Part != 0 {
		return nil
	}
	if l := other.LinkOn(term.Name); l != nil && l.To != nil && l.To != t && len(l.Columns) == 1 {
		return &Link{To: l.To, ToColumns: l.ToColumns}
	}
	if other != t && other.UniqueOn(term.Name) && !unique {
		return &Link{To: other, ToColumns: []string{term.Name}}
	}
	return nil
}

// labelLink finds a column that a policy compares with a claim, or with a like column of a user's row.
func (m *Model) labelLink(t *Table, column *catalog.Column, labels map[string]string) *Link {
	about, term := m.Book.About(t.Relation), refs.Col(t.Relation, column.Name)
	graded := len(m.Choices(t, column)) > 0 || column.Type.Category == "N" && len(m.Default(t, column)) > 0 // a tenant's name is neither
	if graded || hints.Role.In(column.Name) || hints.Lookup.In(column.Name) || hints.IsSecret(column.Name) {
		return nil
	}
	label := ""
	for _, l := range t.Children { // the policies of its own table need not say that it is the tenant
		if slices.Equal(l.ToColumns, []string{column.Name}) && len(t.Links) == 0 && !hints.Lookup.In(t.Name) {
			for _, claim := range m.Book.About(l.From.Relation).Against(refs.Col(l.From.Relation, l.Columns[0]), refs.Claim) {
				label = claim.Name
			}
		}
	}
	for _, claim := range about.Against(term, refs.Claim) {
		label = claim.Name
	}
	for _, other := range about.Against(term, refs.Column) {
		table := m.Of(other.Relation)
		another := table != nil && !table.Platform && table != t && !keyed(t, table)
		if label == "" && another && !t.UniqueOn(column.Name) && !hints.Lookup.In(other.Name) {
			label = min(column.Name, other.Name)
			if l := table.LinkOn(other.Name); l != nil {
				label = l.Label
			}
		}
	}
	if label == "" {
		return nil
	}
	labels[column.Name] = label
	return &Link{Label: label}
}

// keyed reports whether a key already joins one table to another that holds no user, so that another column which they share only
// narrows that join.
func keyed(a, b *Table) bool {
	joins := func(from, to *Table) bool {
		return from.linksTo(to) && to.find(func(l *Link) bool { return l.To != nil && l.To.Object() == catalog.AuthUsers }) == nil
	}
	return joins(a, b) || joins(b, a)
}

// namedLink finds a column such as user_id or project_id that nothing else explains.
func (m *Model) namedLink(t *Table, column *catalog.Column, byName map[string]*Table, labels map[string]string) *Link {
	name := hints.Snake(column.Name)
	stem, isID := strings.CutSuffix(name, "_id")
	isUUID, isKey := column.Type.Base == "uuid", slices.Equal(t.PrimaryKey(), []string{column.Name})
	if userTable.MatchString(hints.English(t.Name)) && isUUID && isKey && !t.linksTo(m.Users) {
		return m.toUser("id")
	}
	if column.Type.Element != nil || isKey && column.Default != "" {
		return nil
	}
	for _, plural := range []string{stem + "s", stem, stem + "es", strings.TrimSuffix(stem, "y") + "ies"} {
		to := byName[t.Schema+"."+plural]
		named := isID && to != nil && to != t
		if named && len(to.PrimaryKey()) == 1 && to.Column(to.PrimaryKey()[0]).Type.Base == column.Type.Base {
			return &Link{To: to, ToColumns: to.PrimaryKey()}
		}
	}
	textID := isID && column.Type.Category == "S" && column.MaxLength == 0
	required := column.NotNull && column.Default == ""
	unexplained := len(t.Links) == 0 && !t.UniqueOn(column.Name) && !hints.Identifier.In(name)
	switch {
	case userColumn.MatchString(hints.English(name)) && (isUUID || textID):
		return m.toUser("id")
	case isUUID && required && unexplained:
		return m.toUser("id") // nothing else explains a required uuid that repeats
	case isID && labels[column.Name] != "":
		return &Link{Label: labels[column.Name]}
	}
	return nil
}

// correct applies the settings, and gives the tables whose owner they fix.
func (m *Model) correct(corrections map[string]config.Table) (map[*Table]bool, error) {
	fixed := map[*Table]bool{}
	for _, object := range slices.Sorted(maps.Keys(corrections)) {
		c, t := corrections[object], m.Of(m.Book.Catalog.Relation(object))
		if t == nil {
			return nil, fmt.Errorf("%s: there is no table %s; write it as schema.name", config.File, object)
		}
		t.Values = c.Values
		for _, column := range append(slices.Sorted(maps.Keys(c.Values)), c.Owner, c.Member) {
			if column != "" && column != config.Nobody && t.Column(column) == nil {
				return nil, fmt.Errorf("%s: %s has no column %s", config.File, object, column)
			}
		}
		if fixed[t] = c.Owner != ""; c.Owner == "" || c.Owner == config.Nobody {
			continue
		}
		link := m.toUser("id")
		if parent := m.Of(m.Book.Catalog.Relation(c.Parent)); parent != nil && len(parent.PrimaryKey()) == 1 {
			link = &Link{To: parent, ToColumns: parent.PrimaryKey()}
		} else if c.Parent != "" {
			return nil, fmt.Errorf("%s: the parent of %s must be a table with a primary key of one column, and %s is not",
				config.File, object, c.Parent)
		} else if c.Member != "" {
			link = &Link{Label: c.Owner}
		}
		t.Owner = t.ensure(c.Owner, link)
		if c.Member != "" {
			t.Membership = &Membership{Table: t, Tenant: t.Owner, Member: t.ensure(c.Member, m.toUser("id"))}
		}
	}
	return fixed, nil
}

// ensure gives the link on a column, and adds otherwise when it has none.
func (t *Table) ensure(column string, otherwise *Link) *Link {
	if l := t.LinkOn(column); l != nil {
		return l
	}
	otherwise.Columns = []string{column}
	t.add(otherwise)
	return otherwise
}
