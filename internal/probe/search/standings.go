package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// standing is a way in which an actor differs from their usual self. Any trial can be made in any standing.
type standing struct {
	attempt record.Attempt
	how     string
	actor   *fixture.Person
	before  act.Path
	own     State
	claims  fixture.Claims
	role    string
}

func (st standing) apply(t Trial) Trial {
	before := st.own.Arranged().Then(st.before)
	t = t.after(before)
	for i, path := range t.Paths {
		t.Paths[i] = path.With(func(m *act.Move) {
			m.Claims, m.Role, m.Fresh = m.Claims.With(st.claims), st.role, len(before.Given)+len(before.Moves)+len(before.Rows) > 0
		})
	}
	t.Attempt, t.How, t.Own = cmp.Or(st.attempt, t.Attempt), st.how, st.own
	return t
}

// outsiders lists the other ways in which anybody can come, as far as some code could tell them apart.
func (s *Search) outsiders(ctx context.Context, clues *refs.Clues) []standing {
	var all []standing
	lookedUp := slices.ContainsFunc(clues.Terms, func(t refs.Term) bool { return t.Kind == refs.Claim && t.Name != refs.JWT })
	if clues.AsksWho() && (len(clues.Reads) > 0 || lookedUp) {
		all = append(all, standing{attempt: record.TryAsNewcomer, how: "who has only signed up", actor: s.World.Loner})
	}
	return slices.Concat(all, s.tokens(clues, s.World.Stranger), s.forgeries(clues), s.ownStates(ctx, clues), s.ownRoles(clues),
		s.namesakes(clues), s.addressed(clues))
}

// addressed has a third user name the stranger as the second party of a row that some code looks its caller up in, as their coach.
func (s *Search) addressed(clues *refs.Clues) []standing {
	var all []standing
	for _, term := range clues.Compared(refs.Term{Kind: refs.Me}, refs.Column) {
		t := s.model.Of(term.Relation)
		row := s.World.Has(t, s.World.Stranger)
		if row == nil || t.By != owners.User || !slices.Contains(clues.Reads, t.Relation) {
			continue
		}
		l := t.LinkOn(term.Name)
		if l == nil || l == t.Owner || !l.IsUser() || s.naming(l, s.World.Stranger) == nil || s.naming(t.Owner, s.World.Loner) == nil {
			continue
		}
		received := State{{Row: row, Values: s.naming(t.Owner, s.World.Loner).With(s.naming(l, s.World.Stranger))}}
		how := "whom a third user names in " + t.Name + "." + term.Name
		all = append(all, standing{attempt: record.TryInOwnState, how: how, actor: s.World.Stranger, before: received.Arranged()})
	}
	return all
}

// namesakes gives a row of the stranger's one part of the owner's key, where that part alone is not unique: store 1 of another chain.
func (s *Search) namesakes(clues *refs.Clues) []standing {
	var all []standing
	for _, read := range clues.Reads {
		t := s.model.Of(read)
		ours, theirs := s.World.Has(t, s.World.Owner), s.World.Has(t, s.World.Stranger)
		if ours == nil || theirs == nil {
			continue
		}
		for _, l := range t.Where(func(l *owners.Link) bool { return len(l.Columns) > 1 }) {
			for i, name := range l.Columns {
				local := l.To.LinkOn(l.ToColumns[i]) == nil && !l.To.UniqueOn(l.ToColumns[i]) && t.Column(name).Type.Base != "uuid"
				if local && clues.Names(refs.Col(read, name)) {
					same := fixture.Quietly(theirs.Update(ours.Values.Only(name)))
					before := act.Path{Rows: []*fixture.Row{theirs, ours}, Given: []string{same}}
					how := "whose own " + name + " happens to be the same"
					all = append(all, standing{attempt: record.TryInOwnState, how: how, actor: s.World.Stranger, before: before})
				}
			}
		}
	}
	return all
}

// ownRoles gives the stranger each lower role in their own tenant that some code names, in case it forgets the tenant for that one.
func (s *Search) ownRoles(clues *refs.Clues) []standing {
	var all []standing
	for _, m := range s.model.Memberships {
		row := s.World.Has(m.Table, s.World.Stranger)
		for _, role := range s.World.Roles(m)[1:] {
			named := slices.Contains(clues.Constants(refs.Col(m.Table.Relation, m.Role)), role.Name)
			if row != nil && named && !m.Table.Personal && row.Key[m.Role].SQL == "" && !hints.PlatformRole.In(role.Name) {
				own := State{{Row: row, Column: m.Role, Values: role.Values}}
				how := fmt.Sprintf("who has the role %q in a tenant of their own", role.Name)
				all = append(all, standing{attempt: record.TryInOwnState, how: how, actor: s.World.Stranger, own: own})
			}
		}
	}
	return all
}

// ownStates has somebody else accept the stranger as a friend, or their own tenant give them a permission.
// That has nothing to do with the owner, so code that it satisfies is not tied to the row.
func (s *Search) ownStates(ctx context.Context, clues *refs.Clues) []standing {
	var all []standing
	columns := slices.DeleteFunc(slices.Clone(clues.Tested), func(term refs.Term) bool {
		t := s.model.Of(term.Relation)
		if t == nil || t.Personal || t.LinkOn(term.Name) != nil || !slices.Contains(clues.Reads, t.Relation) {
			return true
		}
		parties := t.Where(func(l *owners.Link) bool { return (l.IsUser() || l.IsParent()) && !hints.Audit.In(l.Columns[0]) })
		inTenant := t.Tenancy != nil && t.By != owners.User && t.Owner != nil
		isRole := hints.PlatformRole.In(term.Name) || t.Membership != nil && term.Name == t.Membership.Role
		overAll := isRole || hints.Power.In(term.Name) && !inTenant
		return len(parties) < 2 && !inTenant || overAll || hints.Billing.In(t.Name) // to pay may open what others have written
	})
	for _, column := range columns {
		row := s.World.Has(s.model.Of(column.Relation), s.World.Stranger)
		if row == nil || len(all) >= maxValues {
			continue
		}
		for _, value := range s.otherValues(row, row.Table.Column(column.Name), clues.Constants(column)) {
			one, possible := s.possible(ctx, setting(row, column.Name, value))
			if possible && !hints.PlatformRole.In(value.Text) {
				how := "with a row of their own where " + State{one}.String()
				all = append(all, standing{attempt: record.TryInOwnState, how: how, actor: s.World.Stranger, own: State{one}})
			}
		}
	}
	return all
}

// entitled lists the ways in which the owner might have the powers that some code asks for. They serve only as controls.
func (s *Search) entitled(ctx context.Context, clues *refs.Clues) []standing {
	var all []standing
	var offices act.Path
	for _, read := range clues.Reads {
		if row := s.World.Has(s.model.Of(read), s.World.Owner); row != nil && row.Dormant {
			offices.Rows = append(offices.Rows, row)
		}
	}
	add := func(st standing) {
		st.actor, st.before, st.how = s.World.Owner, offices, "who is entitled"
		all = append(all, st)
	}
	if len(offices.Rows) > 0 {
		add(standing{})
	}
	grants := func(term refs.Term) bool { return term.Name != refs.JWT && term.Name != "jwt/role" }
	for _, claims := range s.claimSets(clues, grants) {
		all = append(all, standing{actor: s.World.Owner, claims: claims, how: "who is entitled"})
	}
	for _, st := range s.statesIn(ctx, clues, clues.Tested, func(t *owners.Table) *fixture.Row {
		if t.Personal || t.Bestows || t.Membership != nil || t.By == owners.Nobody {
			return s.World.Has(t, s.World.Owner)
		}
		return nil
	}) {
		add(standing{own: st})
	}
	return all
}

// invitation addresses to the stranger each of the owner's rows in which some code looks for the caller as somebody other than its author.
func (s *Search) invitation(clues *refs.Clues) State {
	var st State
	for _, pair := range clues.Tests {
		t, name, other := s.model.Of(pair[0].Relation), pair[0].Name, pair[1]
		row := s.World.Has(t, s.World.Owner)
		if pair[0].Kind != refs.Column || row == nil || t.Personal || t.Membership != nil {
			continue
		}
		profile := s.model.Of(other.Relation)
		ofProfile := other.Kind == refs.Column && profile != nil && profile.Personal
		caller := other.Kind == refs.Me || other.Name == refs.Email || ofProfile
		one := Setting{Row: row, Column: name, Actors: true}
		switch l := t.LinkOn(name); {
		case !caller || slices.ContainsFunc(st, func(set Setting) bool { return set.Row == one.Row && set.Column == name }):
			continue
		case l == nil && t.Column(name).Type.Category == "S":
			one.Values = fixture.Values{name: fixture.Literal(s.World.Stranger.Email)}
		case l != nil && l.IsUser() && (l != t.Owner && (!isTenant(t) || !Authors(l)) || hints.Invitation.In(t.Name)):
			one.Values = s.naming(l, s.World.Stranger)
		}
		if _, finds := one.Row.Key[name]; one.Values != nil && !finds {
			st = append(st, one)
		}
	}
	for _, term := range clues.Tested { // a time that every invitation has, and that the code tests, is when it ends
		column := term.Relation.Column(term.Name)
		if len(st) > 0 && term.Relation == st[0].Row.Table.Relation && column.NotNull && column.Type.Category == "D" {
			st = append(st, setting(st[0].Row, term.Name, nextYear))
		}
	}
	return st
}

// headElsewhere makes a member of the owner's tenant one of those who run the stranger's.
func (s *Search) headElsewhere(m *owners.Membership, member *fixture.Person) (standing, bool) {
	u := s.subjectOf(m.Table)
	if m.Table.Personal || u.theirDraft == nil || m.Role == "" || m.Table.UniqueOn(m.Member.Columns...) {
		return standing{}, false
	}
	values := u.theirDraft.With(s.naming(m.Member, member))
	before := act.Path{Rows: values.Rows(), Given: []string{fixture.Untriggered(values.Insert(m.Table.Relation))}}
	return standing{attempt: record.TryAsHeadElsewhere, how: "who runs another tenant", actor: member, before: before}, true
}

// searchStandings tries an operation on a table again in each standing in which it should come out the same, or be refused.
func (s *Search) searchStandings(ctx context.Context, found *Found, u *Subject, op record.Op) {
	w := s.World
	retry := func(st standing) *Effect { return s.Try(ctx, st.apply(s.Plain(u, op, st.actor, nil))) }
	done := map[string]bool{}
	for _, st := range s.outsiders(ctx, s.Deciding(u, op, w.Stranger.DatabaseRole(), catalog.Anon)) {
		usual, kind := st.actor, fmt.Sprint(st.attempt, st.actor.Actor)
		if usual == w.Loner {
			usual = w.Stranger
		}
		itself := len(st.own) > 0 && st.own[0].Row.Table == u.Table
		idle := len(st.own) > 0 && s.World.Hook() == nil && st.own.missedBy(s.Cell(ctx, u, op, usual, nil).scans)
		if done[kind] || itself || idle {
			continue
		}
		if s.Cell(ctx, u, op, usual, nil).Outcome != record.Denied || len(u.Permissive(op, usual.DatabaseRole())) == 0 {
			continue
		}
		if e := retry(st); e.Allowed() {
			found.add(e)
			done[kind] = true
		} else if st.actor == w.Loner {
			s.searchNulls(ctx, found, u, op, st)
		}
	}
	for _, st := range s.formers(u, op) {
		if s.Cell(ctx, u, op, w.Stranger, nil).Outcome == record.Denied && st.own[0].Row.Table != u.Table {
			if e := retry(st); e.Allowed() {
				found.add(e)
			}
		}
	}
	m := u.Circle()
	members := s.Members(m)
	if len(members) == 0 || !s.Cell(ctx, u, op, w.Owner, nil).Allowed() || s.Cell(ctx, u, op, w.Stranger, nil).Allowed() {
		return
	}
	for _, l := range s.lapsed(ctx, m) {
		if e := retry(l.of(members[0])); e.Allowed() {
			e.Lapsed = l.shown
			found.add(e)
		}
	}
	for _, member := range slices.Backward(members) {
		if st, ok := s.headElsewhere(m, member); ok && s.Cell(ctx, u, op, member, nil).Outcome == record.Denied {
			found.add(retry(st))
			break
		}
	}
}

// searchNulls has a newcomer try a row that lacks its tenant as they do, in case one NULL is taken to match the other.
func (s *Search) searchNulls(ctx context.Context, found *Found, u *Subject, op record.Op, newcomer standing) {
	for _, st := range s.States(ctx, u, op) {
		lacks := len(st) == 1 && st[0].Value().IsNull() && st[0].Row.Table.LinkOn(st[0].Column) != nil
		if !lacks || op == record.Insert || s.Cell(ctx, u, op, s.World.Stranger, st).Outcome != record.Denied {
			continue
		}
		if e := s.Try(ctx, newcomer.apply(s.Plain(u, op, newcomer.actor, st))); e.Allowed() {
			found.add(e)
			return
		}
	}
}
