package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/record"
)

type cellKey struct {
	op    record.Op
	actor *fixture.Person
	state string
}

// Cell gives the effect of one ordinary request on the owner's row. It is tried once.
func (s *Search) Cell(ctx context.Context, u *Subject, op record.Op, actor *fixture.Person, st State) *Effect {
	key := cellKey{op, actor, st.key()}
	if u.tried[key] == nil {
		e := s.cell(ctx, u, op, actor, st)
		e.Answer, e.Changes, e.Paths = nil, nil, nil
		u.tried[key] = e
	}
	copied := *u.tried[key]
	return &copied
}

// cell tries an ordinary request. In a state of tables that it does not look into, it is known to end as it does without it.
func (s *Search) cell(ctx context.Context, u *Subject, op record.Op, actor *fixture.Person, st State) (e *Effect) {
	if len(st) == 0 {
		t := s.Plain(u, op, actor, nil)
		if len(t.Paths) == 0 || s.proven(t, t.Paths[0]) != nil {
			return s.Try(ctx, t)
		}
		reads, _ := s.consults(s.Deciding(u, op, actor.DatabaseRole()))
		scans := s.Stage.Scanning(ctx, reads, t.Paths[0], func() { e = s.Try(ctx, t) })
		e.scans = scans
		return e
	}
	if e = s.Cell(ctx, u, op, actor, nil); len(s.options.Conditions) > 0 || !st.missedBy(e.scans) || len(st.on(u.Row)) > 0 {
		return s.Try(ctx, s.Plain(u, op, actor, st))
	}
	e.Attempt, e.State, e.Path = record.TryInState, st, st.Arranged().Then(e.Path)
	return e
}

// Shows gives the states in which an actor reads the owner's row of a subject. The row as it starts is the empty state.
func (s *Search) Shows(ctx context.Context, u *Subject, actor *fixture.Person) []State {
	if u == nil || u.Row == nil {
		return nil
	}
	if s.Cell(ctx, u, record.Select, actor, nil).Allowed() {
		return []State{nil}
	}
	if u.states == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.States(ctx, u, record.Select)), func(st State) bool {
		return !s.Cell(ctx, u, record.Select, actor, st).Allowed()
	})
}

// hiddenAgain gives the states in which an actor cannot read the owner's row although it is shared, as when it is deleted too.
func (s *Search) hiddenAgain(ctx context.Context, u *Subject, actor *fixture.Person) (states []State) {
	for _, open := range upTo(s.Shows(ctx, u, actor), 1) {
		for _, st := range s.States(ctx, u, record.Select) {
			both := slices.Concat(open, st)
			apart := len(st) == 1 && len(open.on(st[0].Row).Only(st[0].Column)) == 0 && st[0].Row.Table.LinkOn(st[0].Column) == nil
			if apart && s.Cell(ctx, u, record.Select, actor, both).Outcome == record.Denied {
				states = append(states, both)
			}
		}
	}
	return states
}

func (s *Search) tableRecord(relation *catalog.Relation) record.Table {
	return record.Table{Object: relation.Object(), RLS: relation.RLS, Ownership: s.model.Of(relation).Record(), Columns: columnNames(relation)}
}

func columnNames(relation *catalog.Relation) (names []string) {
	for _, column := range relation.Columns {
		names = append(names, column.Name)
	}
	return names
}

// Grid gives the effect of every ordinary request on a subject: by each actor, in each state.
func (s *Search) Grid(ctx context.Context, u *Subject) []*Effect {
	var all []*Effect
	for _, op := range u.ops() {
		all = append(all, s.searchOp(ctx, u, op)...)
	}
	return all
}

// searchTable has every actor try every operation on a table, in every state.
func (s *Search) searchTable(ctx context.Context, found *Found, relation *catalog.Relation) {
	table := s.tableRecord(relation)
	table.Probed = true
	var layouts []string
	for _, u := range s.byTable[relation] {
		gap := u.Gap
		for _, op := range u.ops() {
			if u.Row == nil {
				break
			}
			effects := s.searchOp(ctx, u, op)
			for _, e := range effects {
				unowned := op == record.Insert && u.Table.Owner == nil && u.Bucket == nil // a new row there is nobody's
				open := e.Outcome == record.Unknown && e.Actor.Actor.Outsider() && len(e.State) == 0
				if open && gap == "" && !unowned {
					gap = fmt.Sprintf("no control shows whether %s could %s a row: %s", e.Actor.Actor, op, e.Detail)
				}
			}
			if len(s.States(ctx, u, op)) >= maxStates {
				found.gap(table.Object, op, fmt.Sprintf("its policies tell apart more than the %d states that were tried", maxStates))
			}
			if reason := s.lacking(u, op); reason != "" {
				found.gap(table.Object, op, reason)
			}
			if reason := s.unpassed(u, op, firstOf(effects)); reason != "" {
				found.gap(table.Object, op, reason)
			}
			if policy := s.unmet(u, effects); op == record.Select && policy != nil {
				const reason = "policy %q lets anybody read a row in some state, and no row could be put in that state"
				found.gap(table.Object, op, fmt.Sprintf(reason, policy.Name))
			}
			s.noteVoided(ctx, u, op, effects)
			found.add(effects...)
		}
		if gap != "" && table.Probed {
			table.Probed, table.Reason = false, gap
		}
		if u.Bucket != nil {
			layouts = append(layouts, u.Bucket.ID+"/"+u.Bucket.Layout)
			table.Ownership = record.Ownership{By: owners.User, Column: "name", Text: "the uploader, at " + strings.Join(layouts, ", ")}
		} else if u.Topic != "" {
			layouts = append(layouts, u.Topic)
			text := "whom the topic names, at " + strings.Join(layouts, ", ")
			table.Ownership = record.Ownership{By: owners.User, Column: "topic", Text: text}
		}
	}
	found.Tables = append(found.Tables, table)
	for _, policy := range relation.Policies {
		if i := slices.IndexFunc(policy.Roles, s.untaken); i >= 0 && relation.RLS {
			const reason = "policy %q is for the role %s, which no request through the API was seen to take"
			found.gap(table.Object, "", fmt.Sprintf(reason, policy.Name, policy.Roles[i]))
		}
	}
}

// lacking says which table an operation's policies look up has a row of the owner's and could be given none of the stranger's.
// A policy that is content with any row there would refuse the stranger for that alone.
func (s *Search) lacking(u *Subject, op record.Op) string {
	for _, read := range s.Deciding(u, op, s.World.Stranger.DatabaseRole()).Reads {
		t := s.model.Of(read)
		if s.World.Has(t, s.World.Owner) == nil || t.By == owners.Nobody || t.Platform {
			continue
		}
		if _, err := s.World.Row(t, s.World.Stranger); err != nil {
			const reason = "its policies look up %s, which could not be given a second user's row: %s"
			return fmt.Sprintf(reason, t.Object(), s.Stage.Describe(err))
		}
	}
	return ""
}

// untaken reports whether a role is the project's own, and no actor acts through it or could be given it by the hook.
func (s *Search) untaken(role string) bool {
	usual := []string{"public", catalog.Anon, catalog.Authenticated, act.Service, "postgres", "authenticator", "dashboard_user"}
	platform := strings.HasPrefix(role, "supabase_") || strings.HasPrefix(role, "pg_") || slices.Contains(usual, role)
	given := slices.Contains(s.Stage.HookRoles, role) && strings.Contains(s.World.Hook().Body, role)
	acts := func(p *fixture.Person) bool { return p.DatabaseRole() == role }
	return !platform && !slices.ContainsFunc(s.World.People(), acts) && !given
}

// searchOp gives the effects of one operation: for each actor the row as it starts, and then each state.
func (s *Search) searchOp(ctx context.Context, u *Subject, op record.Op) []*Effect {
	var all []*Effect
	for _, actor := range s.Actors(u) {
		base := s.Cell(ctx, u, op, actor, nil)
		if len(base.Moves) == 0 { // a table with no columns has nothing to update
			continue
		}
		states := s.States(ctx, u, op)
		if actor.Actor == record.Member && op != record.Insert {
			states = slices.Concat(states, s.AuthorStates(u, op, actor))
		}
		effects := []*Effect{base}
		var opens []State
		for _, st := range states {
			needless := len(st) > 1 && (base.Allowed() || Covered(st, opens)) // several at once are only tried to get in
			if needless || s.inert(ctx, u, op, actor, st) {
				continue
			}
			if e := s.Cell(ctx, u, op, actor, st); !e.Unready {
				if effects = append(effects, e); e.Allowed() && !base.Allowed() && !Covered(st, opens) {
					opens = append(opens, st)
				}
			}
		}
		for _, e := range effects {
			e.Opens = opens
			e.Elsewhere = e.Allowed() && actor == s.World.Stranger && e.Decisive() && s.needsOwnTenant(ctx, e)
		}
		all = append(all, effects...)
	}
	if len(all) > 0 && !slices.ContainsFunc(all, func(e *Effect) bool { return e.Outcome != record.Denied }) {
		if all[0].Nobody = !s.anybodyCan(ctx, u, op); all[0].Nobody {
			all[0].Unseen = s.unseen(ctx, u, op)
		}
	}
	if u.Bucket != nil && u.Bucket.Public && op == record.Select {
		for _, e := range all {
			if !e.Allowed() {
				e.Outcome, e.Detail, e.Bypassed = record.Allowed, "the bucket is public, so Storage asks no policy about a download", true
			}
		}
	}
	return all
}

// inert reports whether a state is of the whole tenant or of a user, and makes no difference to the one who stands for an
// actor: the owner for a member who can do as much, and the stranger for a visitor under the same policies. Helpers test such
// columns for every table.
func (s *Search) inert(ctx context.Context, u *Subject, op record.Op, actor *fixture.Person, st State) bool {
	near := func(one Setting) bool {
		return one.Row.Table == u.Table || !one.Row.Table.Personal && one.Row.Table.Owner != nil
	}
	like := s.World.Owner
	switch {
	case slices.ContainsFunc(st, near) || len(s.options.Conditions[u.Relation.Object()]) > 0:
		return false
	case actor.Head == nil && slices.Equal(u.Policies(op, catalog.Anon), u.Policies(op, catalog.Authenticated)):
		like = s.World.Stranger
	case actor.Actor != record.Member:
		return false
	}
	usual := s.Cell(ctx, u, op, like, nil).Outcome
	return usual == s.Cell(ctx, u, op, actor, nil).Outcome && usual == s.Cell(ctx, u, op, like, st).Outcome
}

// Decisive reports whether an effect is on the row as it starts, or in a state that is needed for it and needs no other.
func (e *Effect) Decisive() bool {
	return len(e.State) == 0 || slices.ContainsFunc(e.Opens, func(st State) bool { return st.String() == e.State.String() })
}

// Covered reports whether a state holds all the settings of one of some others.
func Covered(st State, others []State) bool {
	return slices.ContainsFunc(others, func(other State) bool {
		return !slices.ContainsFunc(other, func(one Setting) bool { return st.on(one.Row)[one.Column].SQL != one.Value().SQL })
	})
}

// needsOwnTenant reports whether an effect is gone once the stranger is no member of their own tenant.
// A policy that asks for that is meant for members, and has lost the tie to the row.
func (s *Search) needsOwnTenant(ctx context.Context, e *Effect) bool {
	m := e.Subject.Table.Tenancy
	if m == nil || m.Table.Personal || s.World.Has(m.Table, e.Actor) == nil {
		return false
	}
	left := act.Path{Given: []string{fixture.Quietly(s.World.Has(m.Table, e.Actor).Delete())}}
	return s.Repeat(ctx, e.Trial, left.Then(e.Path)).Outcome == record.Denied
}

// anybodyCan looks for somebody whom an operation's policies let through, when no actor is: an administrator, or a member's peer.
func (s *Search) anybodyCan(ctx context.Context, u *Subject, op record.Op) bool {
	role := s.World.Owner.DatabaseRole()
	if len(u.Permissive(op, role)) == 0 || !u.Relation.Grants[role].Allows(op) {
		return false
	}
	standings := s.entitled(ctx, s.Deciding(u, op, role))
	for _, st := range upTo(standings, maxValues) {
		if s.Try(ctx, st.apply(s.Plain(u, op, st.actor, nil))).Allowed() {
			return true
		}
	}
	if members := s.Members(u.Table.Membership); len(members) > 0 && op != record.Select && op != record.Insert {
		row := s.World.Has(u.Table, members[len(members)-1]) // those who run a tenant may be free to manage anyone but themselves
		trial := s.remove(u, row, record.TryEject, s.World.Owner)
		if op == record.Update {
			values := s.World.RoleOf(u.Table.Membership, row.Person).Values.With(firstOf(u.edits))
			trial = s.change(u, row, record.TryDemote, s.World.Owner, values)
		}
		return s.Try(ctx, trial).Allowed()
	}
	return false
}
