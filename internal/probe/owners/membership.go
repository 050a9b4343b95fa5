package owners

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// membership tells whether a table joins users to tenants: by its keys and name, or because policies look it up so.
func (m *Model) membership(t *Table) *Membership {
	about := m.Book.About(t.Relation)
	var found []*Membership
	for _, tenant := range t.Where(func(l *Link) bool {
		leadsOut := l.To == nil || l.To != t && !l.To.Platform && (!hints.Lookup.In(l.To.Name) || m.holdsContent(l))
		return leadsOut && !l.IsUser() && !l.Many && !t.UniqueOn(l.Columns...)
	}) {
		for _, member := range t.Where(func(l *Link) bool { return l.IsUser() && !l.Many && !hints.Audit.In(l.Columns[0]) }) {
			paired := t.UniqueOn(slices.Concat(tenant.Columns, member.Columns)...)
			named := hints.Member.In(t.Name) || hints.Role.In(t.Name)
			byName := named && !strings.HasPrefix(t.Name, "user_")
			byKeys := paired && !t.Personal && (byName || m.ranksMembers(t))
			ofMembers := named && !t.Personal
			lookedUp := m.looksUpUser(member, named || paired) && (m.joins(tenant) || ofMembers)
			if offer := member.ToColumns[0] == "email" || hints.Invitation.In(t.Name); offer && !m.opensReads(t) {
				continue // it only says who may become a member
			}
			bare := len(t.Children) == 0 && !hints.Author.In(member.Columns[0])
			likely := paired || named || bare
			if byKeys || lookedUp && likely {
				found = append(found, &Membership{Table: t, Member: member, Tenant: tenant})
			}
		}
	}
	return best(found, func(c *Membership) int {
		inner := c.Tenant.To != nil && c.Tenant.To.find(func(l *Link) bool { return l.To != nil && !l.IsUser() }) != nil
		return score(m.joins(c.Tenant), !c.Tenant.Optional, inner, c.Member.ToColumns[0] != "email", !hints.Author.In(c.Member.Columns[0]),
			t.UniqueOn(slices.Concat(c.Tenant.Columns, c.Member.Columns)...), asks(about, c.Member))
	})
}

// holdsContent reports whether a link is the only one of its table to anything but users, and policies go by it to find other rows.
// What it leads to is then no list of roles or plans, whatever its name.
func (m *Model) holdsContent(l *Link) bool {
	return hints.Member.In(l.From.Name) && len(l.From.Where(func(other *Link) bool { return !other.IsUser() })) == 1 &&
		!l.From.Personal && len(l.To.Children) > 1 && m.joins(l)
}

func (m *Model) ranksMembers(t *Table) bool {
	return m.roleColumn(t) != nil && !hints.Invitation.In(t.Name)
}

// opensReads reports whether a select policy of another table looks a table up.
func (m *Model) opensReads(t *Table) bool {
	return slices.ContainsFunc(m.Book.Readers(t.Relation), func(reader *catalog.Relation) bool {
		reads := func(p *catalog.Policy) bool { return slices.Contains(m.Book.Policy(p).Reads, t.Relation) }
		return reader != t.Relation && slices.ContainsFunc(reader.PoliciesFor("select", catalog.Authenticated), reads)
	})
}

// looksUpUser reports whether a policy looks for the signed-in user in a link's table. The table's own policies filter
// such a lookup too, and count when its name or keys make it a likely membership.
func (m *Model) looksUpUser(member *Link, likely bool) bool {
	return slices.ContainsFunc(m.Book.Readers(member.From.Relation), func(reader *catalog.Relation) bool {
		return reader != member.From.Relation && asks(m.Book.Relation(reader), member) || likely && m.asked(member)
	})
}

// joins reports whether a policy that looks up a link's table matches the link with the row that it guards.
func (m *Model) joins(l *Link) bool {
	return slices.ContainsFunc(m.Book.Readers(l.From.Relation), func(reader *catalog.Relation) bool {
		if reader == l.From.Relation {
			return false
		}
		// A bare name binds to the table that is looked up, so a policy may name the link and never reach the row's own.
		if l.To != nil && m.Of(reader).linksTo(l.To) && m.Book.Relation(reader).Names(refs.Col(l.From.Relation, l.Columns[0])) {
			return true
		}
		var matched []refs.Term
		for _, name := range l.Columns {
			matched = append(matched, m.Book.Relation(reader).Against(refs.Col(l.From.Relation, name), refs.Column)...)
		}
		return slices.ContainsFunc(matched, func(other refs.Term) bool {
			table := m.Of(other.Relation)
			if table != l.To {
				return true
			}
			return table != nil && (table.Relation == reader || len(table.Links) > 0 || len(table.Children) > 1)
		}) || l.To != nil && reader == l.To.Relation
	})
}

// roleColumn finds the column that ranks a table's members.
func (m *Model) roleColumn(t *Table) *catalog.Column {
	about := m.Book.About(t.Relation)
	points := func(c *catalog.Column) int {
		l := t.LinkOn(c.Name)
		listed := l != nil && l.To != nil && !l.IsUser() && hints.Lookup.In(l.To.Name)
		fits := listed || l == nil && strings.Contains("SEABN", c.Type.Category)
		office := hints.PlatformRole.In(c.Name) || t.Personal && c.Type.Category == "B" && hints.Office.In(c.Name)
		if !fits || c.Generated || office {
			return 0
		}
		ranked := slices.ContainsFunc(m.values(t, c), func(v string) bool { return hints.Rank(v) > 1 && v != "true" })
		named := hints.Role.In(c.Name)
		return score(named && ranked, ranked, named && about.Names(refs.Col(t.Relation, c.Name)), named)
	}
	if column := best(t.Columns, points); column != nil && points(column) > 0 {
		return column
	}
	if t.Personal || len(m.Book.Readers(t.Relation)) == 0 {
		return nil
	}
	// Failing a name, it is the column that only write policies test, or else one that takes a few listed values.
	tested := func(c *catalog.Column) bool { return about.Names(refs.Col(t.Relation, c.Name)) }
	return best(slices.DeleteFunc(slices.Clone(t.Columns), func(c *catalog.Column) bool {
		bare := t.UniqueOn(Columns(t.Links)...) && len(t.Columns) <= maxBareMembership
		listed := c.Type.Category != "B" && len(m.Choices(t, c)) > 1 && bare
		serial := c.Type.Category == "N" && slices.Contains(t.PrimaryKey(), c.Name)
		fits := t.LinkOn(c.Name) == nil && strings.Contains("SEBN", c.Type.Category) && !serial
		if !fits || !tested(c) && !listed {
			return true
		}
		state := hints.State.In(c.Name) || slices.ContainsFunc(m.Choices(t, c), hints.State.In)
		return state || hints.PlatformRole.In(c.Name) || c.Type.Category != "N" && m.decidesReads(t, c)
	}), func(c *catalog.Column) int { return score(tested(c)) })
}

// maxBareMembership is how many columns a table may have for its one listed column to be taken for a role: the pair, an id and a time.
const maxBareMembership = 5

// Columns gives the columns of some links.
func Columns(links []*Link) []string {
	var columns []string
	for _, l := range links {
		columns = append(columns, l.Columns...)
	}
	return columns
}

func (m *Model) decidesReads(t *Table, c *catalog.Column) bool {
	reads, tested := 0, 0
	for _, reader := range m.Book.Readers(t.Relation) {
		for _, policy := range reader.PoliciesFor("select", catalog.Authenticated) {
			clues, term := m.Book.Policy(policy), refs.Col(t.Relation, c.Name)
			flag := clues.Names(term) && (len(m.Choices(t, c)) < 2 || c.Type.Category == "B")
			if reads++; len(clues.Constants(term)) > 0 || flag {
				tested++
			}
		}
	}
	return tested > 0 && tested == reads
}

// Choices gives the only values that a column can take, when its type or a check lists them.
func (m *Model) Choices(t *Table, c *catalog.Column) []string {
	kind := cmp.Or(c.Type.Element, c.Type)
	if kind.Category == "B" {
		return []string{"false", "true"}
	}
	for _, check := range t.Checks {
		says := func(operator string) bool { return strings.Contains(check.Expr, operator) }
		if slices.Equal(check.Columns, []string{c.Name}) && (says("= ANY") || says("<@") || says(" OR ")) {
			if values := m.Book.Expression(t.Relation, check.Expr).Constants(refs.Col(t.Relation, c.Name)); len(values) > 0 {
				return values
			}
		}
	}
	for _, check := range kind.Checks {
		if strings.Contains(check, "= ANY") {
			return m.Book.Expression(t.Relation, strings.ReplaceAll(check, "VALUE", c.SQL)).Constants(refs.Col(t.Relation, c.Name))
		}
	}
	return kind.Labels
}

// Default gives a column's default, when that is a constant.
func (m *Model) Default(t *Table, c *catalog.Column) []string {
	if c.Default == "" || c.Generated {
		return nil
	}
	return m.Book.Expression(t.Relation, c.SQL+" = "+c.Default).Constants(refs.Col(t.Relation, c.Name))
}

// Random reports whether a column gets a value that nobody can guess.
func (m *Model) Random(t *Table, c *catalog.Column) bool {
	fits := c.Type.Base == "uuid" || c.Type.Category == "S"
	drawn := strings.Contains(c.Default, "random") || strings.Contains(c.Default, "uuid_generate")
	return fits && drawn && !c.Generated && t.LinkOn(c.Name) == nil
}

// values gives the values that are known for a column.
func (m *Model) values(t *Table, c *catalog.Column) []string {
	if choices := m.Choices(t, c); len(choices) > 0 {
		return choices
	}
	return ordered.Distinct(slices.Concat(m.Book.About(t.Relation).Constants(refs.Col(t.Relation, c.Name)), m.Default(t, c)))
}

// findRoles lists a membership's roles from the highest down: by name, then by how many policies ask for each.
func (m *Model) findRoles(membership *Membership) {
	t := membership.Table
	column := m.roleColumn(t)
	if column == nil {
		return
	}
	roles := slices.DeleteFunc(slices.Clone(m.values(t, column)), hints.PlatformRole.In)
	free := len(m.Choices(t, column)) == 0 && t.LinkOn(column.Name) == nil
	if free && cmp.Or(column.Type.Element, column.Type).Category == "S" {
		if !slices.ContainsFunc(roles, func(r string) bool { return hints.Rank(r) >= 0 }) {
			roles = append(roles, "owner")
		}
		if len(m.Default(t, column)) == 0 && !slices.ContainsFunc(roles, func(r string) bool { return hints.Rank(r) < 0 }) {
			roles = append(roles, "member")
		}
	}
	wanted := map[string]int{}
	for _, reader := range m.Book.Readers(t.Relation) {
		for _, policy := range reader.Policies {
			for _, role := range m.Book.Policy(policy).Constants(refs.Col(t.Relation, column.Name)) {
				wanted[role]++
			}
		}
	}
	for _, role := range m.Default(t, column) {
		if wanted[role] = -1; len(roles) > 0 && roles[0] == role {
			slices.Reverse(roles) // a list that starts with the default goes upwards
		}
	}
	slices.SortStableFunc(roles, func(a, b string) int {
		if column.Type.Category == "N" {
			return cmp.Or(len(b)-len(a), strings.Compare(b, a))
		}
		return cmp.Or(hints.Rank(b)-hints.Rank(a), wanted[b]-wanted[a])
	})
	if column.Type.Category == "N" && len(roles) > 0 && wanted[roles[0]] < 0 {
		slices.Reverse(roles) // newcomers get the highest number, so 1 is the top
	}
	membership.Role, membership.Roles = column.Name, roles
}
