package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// entries gives the stranger's ways into the owner's tenant: a new membership or their own one moved, in each role,
// also where the tenant is in another state or has invited them.
func (s *Search) entries(ctx context.Context, u *Subject) []Trial {
	m, stranger := u.Table.Membership, s.World.Stranger
	tenant, roles := u.Row.Values.Only(m.Tenant.Columns...), s.World.Roles(m)
	move := s.change(u, u.theirs, record.TryMove, stranger, tenant)
	for _, role := range roles[1:] { // a check may let only a lower role through
		move.Paths = append(move.Paths, s.change(u, u.theirs, record.TryMove, stranger, tenant.With(role.Values)).Paths...)
	}
	trials := []Trial{move}
	if u.Table.Personal && u.theirDraft != nil {
		trials = append(trials, s.addOwn(ctx, u, record.TryJoin, tenant))
	}
	join := func(role fixture.Option, st State) Trial {
		trial := s.admit(u, stranger, stranger, role.Values.With(st.on(u.Row)))
		trial.Chosen = trial.Chosen.With(role.Values)
		return trial
	}
	invitation := s.invitation(s.Deciding(u, record.Insert, stranger.DatabaseRole()))
	for i, role := range slices.Backward(roles) {
		if u.Table.Personal {
			break
		}
		trials = append(trials, join(role, nil))
		for _, st := range s.States(ctx, u, record.Insert) {
			switch mine := st.on(u.Row); {
			case len(st) > 1 || len(mine.Only(append(owners.Columns(u.Table.Links), m.Role)...)) > 0:
			case len(mine) > 0:
				trials = append(trials, join(role, st))
			case i < len(roles)-1:
				shared := join(role, nil).after(st.Arranged())
				shared.State = st
				trials = append(trials, shared)
			}
		}
		if offer, at := s.offered(ctx, m, invitation); len(invitation) > 0 && i < at {
			trials = append(trials, offer.apply(join(role, nil)))
		}
	}
	if u.Table.Personal { // a check may let only those in who have no tenant yet
		if one, ok := s.possible(ctx, setting(u.theirs, m.Tenant.Columns[0], fixture.Null)); ok {
			trials = append(trials, standing{own: State{one}}.apply(move))
		}
	} else if s.book.Triggers(u.Relation).AsksWho() ||
		slices.Contains(s.Deciding(u, record.Insert, stranger.DatabaseRole()).Reads, u.Relation) {
		alone := act.Path{Rows: []*fixture.Row{u.theirs}, Given: []string{removing(u.theirs)}}
		trials = append(trials, s.admit(u, stranger, stranger, nil).after(alone))
	}
	for i := range trials {
		trials[i].Link = m.Tenant
	}
	return trials
}

// offered gives the standing of somebody who is invited in the lowest role that an invitation can name, and that role's place.
func (s *Search) offered(ctx context.Context, m *owners.Membership, invitation State) (standing, int) {
	roles := s.World.Roles(m)
	st := standing{attempt: record.TryAsInvitee, how: "who was invited in a lower role", actor: s.World.Stranger, own: invitation}
	if len(invitation) == 0 {
		return st, 0
	}
	if row, column := invitation[0].Row, s.roleColumn(invitation[0].Row.Table, m); column != "" {
		for i, role := range slices.Backward(roles) {
			if one, ok := s.possible(ctx, setting(row, column, role.Values[m.Role])); ok {
				st.own = append(slices.Clip(invitation), one)
				return st, i
			}
		}
	}
	return st, len(roles) - 1
}

// roleColumn gives the column of another table that holds a membership's roles, or "".
func (s *Search) roleColumn(t *owners.Table, m *owners.Membership) string {
	if m == nil || m.Role == "" || t == m.Table {
		return ""
	}
	for _, column := range t.Columns {
		copied := slices.Contains(s.paired[refs.Col(t.Relation, column.Name)], refs.Col(m.Table.Relation, m.Role))
		if copied || column.Name == m.Role || column.Type.Category == "E" && column.Type == m.Table.Column(m.Role).Type {
			return column.Name
		}
	}
	return ""
}

// memberMoves has each member who does not run the tenant manage its members, and write what its rules go by.
func (s *Search) memberMoves(ctx context.Context, u *Subject) []Trial {
	t, m := u.Table, u.Table.Tenancy
	members := s.Members(m)
	if len(members) == 0 || u.Bucket != nil {
		return nil
	}
	var trials []Trial
	roles, column := s.World.Roles(m), s.roleColumn(t, m)
	consulted := len(s.dependents(t.Relation)) > 0
	for i, member := range members {
		if i > 0 || len(members) == 1 && m.Tenant.To == t {
			trials = append(trials, s.seizures(u, member)...)
		}
		if i == 0 {
			continue
		}
		if t.Membership != nil {
			trials = append(trials, s.managing(u, member, members[:i])...)
		} else if i == len(members)-1 {
			trials = append(trials, s.approvals(ctx, u, member)...)
		}
		if column != "" { // they offer the highest role that the table takes, and then take it themselves
			offer := Trial{Attempt: record.TryAdd, Op: record.Insert, Subject: u, Actor: member}
			for _, role := range roles[:i] {
				chosen := fixture.Values{column: role.Values[m.Role]}
				offer.Paths = append(offer.Paths, s.add(u, record.TryAdd, member, u.draft.With(s.signed(u, member)), chosen).Paths[0])
			}
			trials = append(trials, offer)
		}
		governs := t.Membership != nil || len(t.Children) == 0 && len(s.book.Readers(t.Relation)) > 0
		if own := s.World.Has(t, member); consulted && governs {
			_, tested := s.ownChoices(ctx, u, own)
			for _, chosen := range tested {
				if t.Membership == nil || len(chosen.Only(t.Membership.Role)) == 0 {
					trials = append(trials, s.change(u, own, record.TryChangeOwn, member, chosen))
				}
			}
		}
	}
	ofTenant := t.Owner != nil && t.Membership == nil && !t.Owner.IsUser()
	if st, ok := s.headElsewhere(m, members[len(members)-1]); ok && len(members) > 1 && ofTenant {
		away := st.apply(s.change(u, u.Row, record.TryGiveAway, st.actor, u.theirs.Values.Only(t.Owner.Columns...)))
		away.Attempt = record.TryGiveAway
		trials = append(trials, away)
	}
	invitation := s.invitation(s.Deciding(u, record.Update, s.World.Stranger.DatabaseRole()))
	invitation = slices.DeleteFunc(invitation, func(one Setting) bool { return one.Row != u.Row })
	if offer, at := s.offered(ctx, m, invitation); column != "" && len(invitation) > 0 {
		for _, role := range roles[:at] {
			chosen := fixture.Values{column: role.Values[m.Role]}
			trials = append(trials, offer.apply(s.change(u, u.Row, record.TryAsInvitee, offer.actor, chosen)))
		}
	}
	return trials
}

// seizures has a member name themselves in each column of the owner's row in which policies look for a user.
func (s *Search) seizures(u *Subject, member *fixture.Person) []Trial {
	t := u.Table
	var trials []Trial
	for _, l := range t.Where(func(l *owners.Link) bool { return l.IsUser() && t.Membership == nil && !t.Personal }) {
		if own := s.naming(l, member); own != nil && s.book.About(t.Relation).Names(refs.Col(t.Relation, l.Columns[0])) {
			trials = append(trials, s.change(u, u.Row, record.TrySeize, member, own))
			trials[len(trials)-1].Link = l
		}
	}
	return trials
}

// approvals has a member say of a row of their own that it is approved or paid, or what a function for some roles is there to
// say, as they add it and afterwards.
func (s *Search) approvals(ctx context.Context, u *Subject, member *fixture.Person) []Trial {
	var trials []Trial
	choices, _ := s.ownChoices(ctx, u, u.Row)
	for _, chosen := range choices {
		name := chosen.Names()[0]
		settles := !chosen[name].IsNull() && Settles(u.Table.Column(name), chosen[name].Text)
		if !settles && s.RoleSetter(u, name) == nil || len(s.signed(u, member)) == 0 {
			continue
		}
		authored := State{{Row: u.Row, Values: s.signed(u, member).Without(u.Row.Key.Names()...)}}
		if len(authored[0].Values) > 0 {
			trials = append(trials, s.change(u, u.Row, record.TryChangeOwn, member, chosen).after(authored.Arranged()))
		}
		trials = append(trials, s.add(u, record.TryAddOwn, member, s.insert(u, member, nil).Paths[0].Last().Values, chosen))
	}
	return trials
}

// RoleSetter gives a security definer function that sets a column of a subject for some roles in its tenant, whoever wrote the row.
func (s *Search) RoleSetter(u *Subject, column string) *catalog.Function {
	m := u.Table.Tenancy
	for _, f := range s.Setters(refs.Col(u.Relation, column)) {
		clues := s.book.Function(f)
		ofRow := func(term refs.Term) bool { return term.Relation == u.Relation && slices.Contains(clues.Tested, term) }
		byRole := len(clues.Constants(refs.Col(m.Table.Relation, m.Role))) > 0
		edits := slices.Contains(clues.Tested, refs.Col(u.Relation, firstOf(u.Table.PrimaryKey())))
		if byRole && edits && !slices.ContainsFunc(clues.Compared(refs.Term{Kind: refs.Me}, refs.Column), ofRow) {
			return f
		}
	}
	return nil
}

// Settles reports whether a column's value, which is not NULL, says that something was approved or paid, or when it was.
func Settles(column *catalog.Column, value string) bool {
	return settledAt(column) || hints.Settled.In(value) || value == "true" && hints.Settled.Only(column.Name)
}

func settledAt(column *catalog.Column) bool {
	return column.Type.Category == "D" && hints.Settled.In(column.Name) && !hints.Future.In(column.Name) && !hints.Latest(column.Name)
}

// managing has a member raise their own role, add a member, and demote or eject their betters.
func (s *Search) managing(u *Subject, member *fixture.Person, betters []*fixture.Person) []Trial {
	m := u.Table.Membership
	trial := func(attempt record.Attempt, op record.Op) Trial {
		return Trial{Attempt: attempt, Op: op, Subject: u, Actor: member, Link: m.Member}
	}
	promote, demote := trial(record.TryPromote, record.Update), trial(record.TryDemote, record.Update)
	eject, own := trial(record.TryEject, record.Delete), s.World.Has(u.Table, member)
	for _, better := range betters {
		promote.Paths = append(promote.Paths, s.change(u, own, "", member, s.World.RoleOf(m, better).Values).Paths...)
	}
	for _, better := range append([]*fixture.Person{s.World.Owner}, betters[1:]...) {
		row := s.World.Has(u.Table, better)
		demote.Paths = append(demote.Paths, s.change(u, row, "", member, s.World.RoleOf(m, member).Values).Paths...)
		eject.Paths = append(eject.Paths, s.remove(u, row, "", member).Paths...)
	}
	trials := []Trial{promote, demote, eject}
	if !u.Table.Personal {
		add := s.admit(u, member, s.World.Stranger, nil)
		slices.Reverse(add.Paths) // the highest role that they can give
		add.Attempt, add.Link = record.TryAdd, m.Member
		trials = append(trials, add)
	}
	return trials
}

// Low reports whether a member's role is not one that manages others: it is a plain or a reading one by its name, or else the lowest.
func (s *Search) Low(m *owners.Membership, actor *fixture.Person) bool {
	if m == nil || actor.Actor != record.Member {
		return false
	}
	roles, role := s.World.Roles(m), s.World.RoleOf(m, actor).Name
	rank := hints.Rank(role)
	lowly := rank < hints.Unranked || rank < hints.High && role == roles[len(roles)-1].Name
	return role != roles[0].Name && hints.Rank(actor.Role) < hints.High && lowly
}
