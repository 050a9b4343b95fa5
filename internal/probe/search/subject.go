package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// Subject is a table, a partition, a bucket or a topic, with the rows and values that attempts on it use.
type Subject struct {
	Relation *catalog.Relation
	Table    *owners.Table
	Tenancy  *owners.Membership // whose members may have a say in its rows
	Bucket   *Bucket
	Topic    string // its shape, as in room:<id>
	Carries  bool   // the project broadcasts its rows to the topic
	Aired    []Cell // those of the owner's that it sends there on a public channel
	Served   bool
	Gap      string       // why it has no row
	Row      *fixture.Row // the owner's

	theirs            *fixture.Row     // the stranger's, if there is one
	draft, theirDraft fixture.Values   // one more of each
	edits             []fixture.Values // harmless changes to Row, of one column each
	demanded          []fixture.Values // the changes that its update policies ask for
	states            map[record.Op][]State
	deciding          map[string]*refs.Clues
	stored            bool // it has rows that the world did not make
	tried             map[cellKey]*Effect
}

// Owned reports whether a subject's rows are somebody's.
func (u *Subject) Owned() bool {
	return u.Table.By != owners.Nobody || u.Bucket != nil || u.Topic != ""
}

// Circle gives the membership that a subject's rows belong to: its table's, or the one that a bucket's or a topic's policies look up.
func (u *Subject) Circle() *owners.Membership {
	if u.Table.ByPath() {
		return u.Tenancy
	}
	return u.Table.Tenancy
}

// Policies gives those that bind a role for an operation. In storage, it leaves out those for other buckets.
func (u *Subject) Policies(op record.Op, role string) []*catalog.Policy {
	if !u.Relation.RLS {
		return nil
	}
	return slices.DeleteFunc(u.Relation.PoliciesFor(op, role), func(policy *catalog.Policy) bool {
		return u.Bucket != nil && !slices.Contains(u.Bucket.policies, policy)
	})
}

// Permissive gives those of the policies that can let a request through.
func (u *Subject) Permissive(op record.Op, role string) []*catalog.Policy {
	return slices.DeleteFunc(u.Policies(op, role), func(policy *catalog.Policy) bool { return !policy.Permissive })
}

// Admitting gives the policies that can let a signed-in user's request through, or a visitor's.
func (u *Subject) Admitting(op record.Op) []*catalog.Policy {
	return ordered.Distinct(slices.Concat(u.Permissive(op, catalog.Authenticated), u.Permissive(op, catalog.Anon)))
}

// Deciding gives the clues of the policies that decide an operation for some roles.
func (s *Search) Deciding(u *Subject, op record.Op, roles ...string) *refs.Clues {
	key := string(op) + " " + strings.Join(roles, " ")
	if clues, known := u.deciding[key]; known {
		return clues
	}
	var all []*refs.Clues
	for _, role := range roles {
		for _, policy := range u.Policies(op, role) {
			all = append(all, s.book.Policy(policy))
		}
	}
	if u.deciding == nil {
		u.deciding = map[string]*refs.Clues{}
	}
	u.deciding[key] = refs.Join(all...)
	return u.deciding[key]
}

func (s *Search) findSubjects(ctx context.Context) {
	publicBuckets, _ := s.Stage.Ask(ctx, "select 1 from storage.buckets where public limit 1") // a database may have no Storage
	for _, relation := range s.book.Catalog.Relations {
		u := &Subject{Relation: relation, Table: s.model.Of(relation)}
		offered := len(relation.Policies)+len(publicBuckets) > 0 // else only a view or a function reaches a file
		subjects := []*Subject{u}
		switch object := relation.Object(); {
		case object == catalog.AuthUsers || relation.IsTable() && u.Table.Account(): // only a view or a function reaches it
			u.Row, u.tried = s.World.Has(u.Table, s.World.Owner), map[cellKey]*Effect{}
			s.byTable[relation] = subjects
			continue
		case object == catalog.RealtimeMessages:
			subjects = s.topics(ctx, relation)
		case object == catalog.StorageObjects && (offered || slices.Contains(s.book.All().Reads, relation)):
			subjects = s.buckets(ctx, relation)
		case !relation.IsTable() || relation.Platform && (len(relation.Policies) == 0 || relation.Schema == "auth"):
			continue
		case object == catalog.StorageBuckets:
			s.noteGap(u, s.furnishBuckets(ctx, u))
		case relation.Platform:
			continue
		default:
			s.noteGap(u, s.furnish(ctx, u))
		}
		for _, u := range subjects {
			// Where nothing says which schemas are served, one with policies for the API's roles is taken to be.
			hasPolicies := len(s.book.Relation(relation.Root()).Terms) > 0 || slices.ContainsFunc(relation.Root().Policies, forAPI)
			u.Served = s.Stage.Serves(relation.Schema) || s.Stage.Assumed && hasPolicies
			u.tried, u.states = map[cellKey]*Effect{}, map[record.Op][]State{}
			u.Tenancy = s.tenancy(u.Table.Tenancy, s.book.Relation(relation))
		}
		s.byTable[relation] = subjects
		if relation.Object() != catalog.StorageObjects || offered {
			s.Subjects = append(s.Subjects, subjects...)
		}
	}
}

func forAPI(policy *catalog.Policy) bool { return len(policy.APIRoles) > 0 }

// tenancy gives a table's own membership, or else the first that some code looks up.
func (s *Search) tenancy(own *owners.Membership, clues *refs.Clues) *owners.Membership {
	for _, read := range clues.Reads {
		if t := s.model.Of(read); own == nil && t != nil {
			own = t.Membership
		}
	}
	return own
}

func (s *Search) noteGap(u *Subject, err error) {
	if err != nil && !s.Stage.Fatal(err) {
		if u.Row = nil; u.Relation.Parent == nil || Reachable(u.Relation) { // else its rows are reached only through its parent
			u.Gap = "it could not be given a row: " + s.Stage.Describe(err)
		}
	}
}

// Reachable reports whether an API role has any privilege on a relation.
func Reachable(relation *catalog.Relation) bool {
	for _, grant := range relation.Grants {
		if slices.ContainsFunc(Ops, grant.Allows) {
			return true
		}
	}
	return false
}

func (s *Search) furnish(ctx context.Context, u *Subject) (err error) {
	w := s.World
	if u.Relation.Parent != nil {
		u.Row, err = w.InPartition(ctx, u.Relation)
	} else {
		u.Row, err = w.Row(u.Table, w.Owner)
		u.theirs = w.Has(u.Table, w.Stranger)
	}
	if err != nil {
		return err
	}
	if u.draft, err = w.Draft(ctx, u.Relation, w.Owner); err != nil {
		u.draft = u.Row.Values.Only(writable(u.Row)...)
	}
	if u.Row.Person != w.Owner {
		u.draft = u.draft.With(u.Row.Values.Only(owners.Columns(u.Table.Links)...))
	}
	if u.theirs != nil && !s.Stage.Fatal(err) {
		if u.theirDraft, err = w.Draft(ctx, u.Relation, w.Stranger); err != nil {
			u.theirDraft = nil
		}
	}
	s.Stage.Fatal(err)
	for _, l := range u.Table.Links {
		if s.book.About(u.Table.Relation).Names(refs.Col(u.Table.Relation, l.Columns[0])) || hints.Power.In(l.Name()) {
			_, err := w.Lookups(ctx, l)
			s.Stage.Fatal(err)
		}
	}
	s.findEdits(ctx, u)
	return s.Stage.Err()
}

// writable gives the columns of a row that a copy of it would set.
func writable(row *fixture.Row) []string {
	return slices.DeleteFunc(row.Values.Names(), func(name string) bool {
		column := row.Table.Column(name)
		defaulted := column.Default != "" && row.Table.LinkOn(name) == nil
		return column.Generated || column.Identity != "" || defaulted || row.Values[name].SQL == ""
	})
}

// maxEdits bounds the columns that an update tries, beyond those that a role is granted one by one.
const maxEdits = 4

// findEdits picks changes that no constraint or policy is likely to mind, and then one for each column that is granted on its own.
func (s *Search) findEdits(ctx context.Context, u *Subject) {
	t := u.Table
	awkward := func(c *catalog.Column) (n int) {
		joint := slices.ContainsFunc(t.Checks, func(k *catalog.Check) bool {
			return len(k.Columns) > 1 && slices.Contains(k.Columns, c.Name)
		})
		for i, test := range []bool{
			c.Default != "", c.Type.Category != "S", c.Type.Category == "D", len(s.model.Choices(t, c)) > 0, joint,
			s.book.About(t.Relation).Names(refs.Col(t.Relation, c.Name)), inKey(t, c.Name) || t.PartitionedBy(c.Name),
		} {
			if test {
				n += 1 << i
			}
		}
		return n
	}
	columns, weights := free(t), map[*catalog.Column]int{}
	for _, column := range columns {
		weights[column] = awkward(column)
	}
	slices.SortStableFunc(columns, func(a, b *catalog.Column) int { return weights[a] - weights[b] })
	for _, column := range columns {
		singled := false
		for _, grant := range u.Relation.Grants {
			singled = singled || len(grant.Update) < len(t.Columns) && slices.Contains(grant.Update, column.Name)
		}
		if len(u.edits) >= maxEdits && !singled || t.Membership != nil && column.Name == t.Membership.Role {
			continue
		}
		if values := s.alternatives(ctx, u.Row, column); len(values) > 0 {
			u.edits = append(u.edits, fixture.Values{column.Name: values[0]})
		}
	}
}

func inKey(t *owners.Table, column string) bool { return slices.Contains(t.PrimaryKey(), column) }

// free gives the columns that a statement can set and that point at nothing.
func free(t *owners.Table) []*catalog.Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *catalog.Column) bool {
		return c.Generated || c.Identity == "a" || t.LinkOn(c.Name) != nil
	})
}

func (s *Search) alternatives(ctx context.Context, row *fixture.Row, column *catalog.Column, conditions ...string) []fixture.Value {
	values, err := s.World.Alternatives(ctx, row, column, conditions...)
	s.Stage.Fatal(err)
	return values
}

// settle checks that the observer sees a subject's row, and puts that row in a state in which it is private, if it has one.
func (s *Search) settle(ctx context.Context, u *Subject) {
	if u.Row == nil {
		return
	}
	look := s.read(u, s.World.Owner).Paths[0].With(func(m *act.Move) { m.Role = act.Observer })
	switch {
	case s.Stage.Unwatched[u.Relation] && Reachable(u.Relation):
		u.Row, u.Gap = nil, "the role that pgassay connects as may not put a trigger on it, and so cannot see what changes"
	case len(s.Stage.Run(ctx, look).Answer) == 0:
		u.Row, u.Gap = nil, "its row did not stay in the table"
	default:
		rows, _ := s.Stage.Ask(ctx, "select 1 "+u.storedRows()+" limit 1")
		u.stored = len(rows) > 0
		s.unshare(ctx, u)
		if !u.Relation.Platform {
			u.demanded = s.transitions(ctx, u)
		}
	}
}

// storedRows gives the FROM and WHERE clauses for the rows that the world did not make.
func (u *Subject) storedRows() string {
	return fmt.Sprintf("from %s stored where ((stored.*)::text ~* %s or %s) is not true",
		u.Table.SQL, fixture.Quote(fixture.MarkPattern), u.Row.Where())
}

// crowded reports whether stored rows may keep the owner's out of a way's answer.
func (w *Way) crowded() bool {
	return slices.ContainsFunc(w.Reads, func(u *Subject) bool { return u.stored })
}

// Actors gives who tries a subject. Fellow members try only what their tenant may have a say in.
func (s *Search) Actors(u *Subject) []*fixture.Person {
	var actors []*fixture.Person
	if u.Row.Person.Head == s.World.Owner {
		actors = append([]*fixture.Person{s.World.Owner}, s.Members(u.Tenancy)...)
	}
	return append(actors, s.World.Stranger, s.World.Anon)
}

// Members gives the owner's fellow members in a membership, from the highest role down.
func (s *Search) Members(membership *owners.Membership) []*fixture.Person {
	var members []*fixture.Person
	if membership == nil {
		return nil
	}
	for _, role := range s.World.Roles(membership) {
		for _, member := range s.World.Members {
			if member.Role == role.Name && s.World.Has(membership.Table, member) != nil {
				members = append(members, member)
			}
		}
	}
	return members
}

// RoleIn gives an actor's role in the owner's tenant, or "".
func (s *Search) RoleIn(membership *owners.Membership, actor *fixture.Person) string {
	if membership == nil || actor.Actor.Outsider() {
		return ""
	}
	return s.World.RoleOf(membership, actor).Name
}

// naming gives the values with which a link names a person. They are nil when the person has no such row.
func (s *Search) naming(l *owners.Link, person *fixture.Person) fixture.Values {
	if row := s.World.Has(l.To, person); row != nil && !row.Dormant {
		return row.Reference(l)
	}
	return nil
}

// signed gives the values that name a person wherever a table's row names the owner.
func (s *Search) signed(u *Subject, person *fixture.Person) fixture.Values {
	values := fixture.Values{}
	for _, l := range u.Table.Where((*owners.Link).IsUser) {
		name := l.Columns[0]
		held, owner := u.Row.Values[name], s.naming(l, s.World.Owner)[name]
		if (held.Text == owner.Text || l.Within != "" && held.SQL == owner.SQL) && !u.Table.Column(name).Generated {
			values = values.With(s.naming(l, person))
		}
	}
	return values
}

// Words gives the required columns of a subject that hold whatever text their writer likes.
func (u *Subject) Words() []string {
	var names []string
	for _, column := range free(u.Table) {
		marked := strings.HasPrefix(u.Row.Values[column.Name].Text, fixture.MarkPrefix)
		if column.NotNull && column.Type.Category == "S" && marked && !u.Table.UniqueOn(column.Name) {
			names = append(names, column.Name)
		}
	}
	return names
}
