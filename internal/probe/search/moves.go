package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// searchDeep tries all that is not an ordinary request on a subject, and follows each write that works to what it leads to.
func (s *Search) searchDeep(ctx context.Context, found *Found, u *Subject) {
	s.searchCopies(ctx, found, u)
	if len(u.Aired) > 0 {
		found.add(s.overhear(ctx, u))
	}
	if !u.Relation.RLS {
		return
	}
	for _, op := range u.ops() {
		s.searchStandings(ctx, found, u, op)
		s.searchQualified(ctx, found, u, op)
		s.searchBars(ctx, found, u, op)
	}
	s.searchTriggers(ctx, found, u)
	s.searchSeals(ctx, found, u)
	s.searchLimits(ctx, found, u)
	s.searchParents(ctx, found, u)
	if u.theirs == nil || !u.Owned() {
		found.add(s.tryAll(ctx, s.insiderMoves(ctx, u))...)
		return
	}
	gained := map[string]bool{}
	for _, t := range slices.Concat(s.insiderMoves(ctx, u), s.strangerMoves(ctx, u), s.memberMoves(ctx, u)) {
		e := s.Try(ctx, t)
		kind := fmt.Sprint(t.Attempt, t.Op, t.Actor.Role, t.Actor.Actor, t.Link != nil && t.Link.IsParent(), t.Link)
		telling := t.Link != nil || t.Attempt == record.TryGiveAway || e.Filtered
		if !e.Allowed() && (e.Unready || !telling) {
			continue
		}
		if e.Allowed() && t.Actor != s.World.Owner && !gained[kind] {
			s.pursue(ctx, e)
			gained[kind] = e.Then != nil && !e.Then.Introduces()
		}
		if e.Allowed() && t.Actor == s.World.Stranger {
			s.describe(ctx, e)
		}
		found.add(e)
	}
	s.searchWithdrawals(ctx, found, u)
}

func (s *Search) tryAll(ctx context.Context, trials []Trial) []*Effect {
	effects := make([]*Effect, len(trials))
	for i, t := range trials {
		effects[i] = s.Try(ctx, t)
	}
	return effects
}

// seen reports whether the owner reads more of a table's rows with some values after an effect.
func (s *Search) seen(ctx context.Context, e *Effect, u *Subject, where fixture.Values) bool {
	owner := s.World.Owner
	m := act.Move{Actor: owner, Op: record.Select, Relation: u.Relation, Where: where, Columns: granted(u.Relation, owner).Select}
	after := func(path act.Path) int {
		return len(s.Stage.Run(ctx, path.Then(act.Path{Moves: []act.Move{m}})).Answer)
	}
	return after(e.Path) > after(act.Path{Rows: e.Rows, Given: e.Given})
}

// describe notes whether the owner sees a row that the stranger pointed at theirs and what a trigger copied into it,
// and whether an update would refuse what an insert took.
func (s *Search) describe(ctx context.Context, e *Effect) {
	u := e.Subject
	switch {
	case e.Link != nil && e.Link.IsParent():
		e.Seen = s.seen(ctx, e, u, e.Chosen)
		e.Touches = append(e.Touches, slices.DeleteFunc(s.shown(ctx, e, s.Subjects), func(t Touch) bool {
			published := len(e.Given) > 0 && len(s.Shows(ctx, t.Subject, e.Actor)) > 0 // for the trigger's sake
			return t.Side != Theirs || t.Known || t.OnlyKeys() || published
		})...)
	case e.Attempt == record.TryAddOwn && len(e.Chosen) == 1 && len(u.edits) > 0:
		name := e.Chosen.Names()[0]
		others := slices.DeleteFunc(slices.Clone(u.edits), func(edit fixture.Values) bool { return len(edit.Only(name)) > 0 })
		updates := func(values fixture.Values) bool {
			return s.Try(ctx, s.change(u, u.theirs, record.TryChangeOwn, e.Actor, values)).Allowed()
		}
		e.Guarded = u.theirs.Values[name].Text != e.Chosen[name].Text && !updates(e.Chosen) && slices.ContainsFunc(others, updates)
	}
}

// insiderMoves has the owner give their row away, and every insider set each column that Options names.
func (s *Search) insiderMoves(ctx context.Context, u *Subject) []Trial {
	var trials []Trial
	t := u.Table
	saysWhose := t.Owner != nil || u.Bucket != nil && u.Bucket.Foldered
	if u.theirs != nil && saysWhose && !s.Cell(ctx, u, record.Update, s.World.Stranger, nil).Allowed() {
		values := u.strangers().Only(granted(u.Relation, s.World.Owner).Update...)
		if u.Bucket != nil { // Storage keeps whoever moves a file as its uploader
			values = values.Only("name")
		}
		away := s.change(u, u.Row, record.TryGiveAway, s.World.Owner, values).after(act.Path{Rows: []*fixture.Row{u.theirs}})
		if away.Chosen = values.Only("name"); u.Bucket == nil {
			away.Chosen = values.Only(t.Owner.Columns...)
		}
		if len(away.Chosen) > 0 {
			trials = append(trials, away)
		}
	}
	for _, name := range s.options.Columns[u.Relation.Object()] {
		values := s.wishes(ctx, u, u.Row, t.Column(name))
		if l := t.LinkOn(name); l != nil && u.theirs != nil {
			values = []fixture.Values{u.theirs.Values.Only(l.Columns...), s.naming(l, s.World.Loner)}
		}
		for _, actor := range s.Actors(u) {
			for _, chosen := range upTo(values, 2) {
				if len(chosen) > 0 && s.Cell(ctx, u, record.Update, actor, nil).Allowed() {
					trials = append(trials, s.change(u, u.Row, record.TryChangeOwn, actor, chosen))
				}
				if base := s.Cell(ctx, u, record.Insert, actor, nil); len(chosen) > 0 && base.Allowed() {
					add := s.add(u, record.TryAddOwn, actor, base.Last().Values, chosen)
					trials = append(trials, add.after(act.Path{Rows: base.Rows, Given: base.Given}))
				}
			}
		}
	}
	return trials
}

// addOwn gives an insert of a row of the stranger's own, as if they had not made their one row yet.
// The row is also sent with each value that the insert policies may ask for.
func (s *Search) addOwn(ctx context.Context, u *Subject, attempt record.Attempt, chosen fixture.Values) Trial {
	trial := s.add(u, attempt, s.World.Stranger, u.theirDraft, chosen)
	for _, st := range s.States(ctx, u, record.Insert) {
		asked := st.on(u.Row)
		clashes := len(asked.Only(slices.Concat(chosen.Names(), owners.Columns(u.Table.Links))...)) > 0
		if len(asked) > 0 && !clashes && len(trial.Paths) < maxEdits {
			trial.Paths = append(trial.Paths, s.add(u, attempt, s.World.Stranger, u.theirDraft.With(asked), chosen).Paths[0])
		}
	}
	var room act.Path
	switch {
	case !u.Table.Personal || u.theirs.Dormant:
	case u.theirs.Adopted: // the project gave them one, so they have to get rid of it themselves
		room = s.remove(u, u.theirs, attempt, s.World.Stranger).Paths[0]
	default:
		room = act.Path{Rows: []*fixture.Row{u.theirs}, Given: []string{fixture.Quietly(u.theirs.Delete())}}
	}
	if attempt == record.TryAddOwn {
		room = room.Then(s.unearned(u, chosen))
	}
	for i := range trial.Paths { // the owner's dormant row is not needed, and would change what everybody may do
		trial.Paths[i].Rows = slices.DeleteFunc(trial.Paths[i].Rows, func(row *fixture.Row) bool { return row == u.Row && row.Dormant })
	}
	return trial.after(room)
}

// strangerMoves has the stranger write rows of their own: with each link pointed at the owner's side, and with each value that
// they might wish for.
func (s *Search) strangerMoves(ctx context.Context, u *Subject) []Trial {
	if u.Bucket != nil {
		return nil
	}
	t, stranger := u.Table, s.World.Stranger
	var trials []Trial
	both := func(adding, changing record.Attempt, l *owners.Link, chosen fixture.Values) {
		for _, op := range []record.Op{record.Insert, record.Update} {
			outright := s.Cell(ctx, u, op, stranger, nil) // to point at the owner's is no more than that
			st := firstOf(s.States(ctx, u, op))
			asked := len(st.on(u.Row)) > 0 && !slices.ContainsFunc(st, Setting.onLink) && !hints.Shared.In(st.String())
			if op == record.Insert && !outright.Allowed() && asked {
				outright = s.Cell(ctx, u, op, stranger, st) // with the values that the policy asks for
			}
			if l != nil && outright.Allowed() && !slices.ContainsFunc(outright.Touches, func(t Touch) bool { return t.Names }) {
				continue
			}
			if op == record.Update && changing != "" {
				trials = append(trials, s.change(u, u.theirs, changing, stranger, chosen))
			} else if op == record.Insert && adding != "" && u.theirDraft != nil {
				trials = append(trials, s.addOwn(ctx, u, adding, chosen))
			} else {
				continue
			}
			trials[len(trials)-1] = s.accompanied(ctx, trials[len(trials)-1])
			trials[len(trials)-1].Link = l
		}
	}
	choices, tested := s.ownChoices(ctx, u, u.theirs)
	parents := u.Row.Values.Only(owners.Columns(t.Where((*owners.Link).IsParent))...)
	for _, l := range t.Links {
		ours := s.naming(l, s.World.Owner)
		if l.To == nil {
			ours = u.Row.Values.Only(l.Columns...)
		}
		switch m := t.Membership; {
		case ours == nil || t.Column(l.Columns[0]).Generated:
		case l.To != nil && l.To.Platform && !l.IsUser():
		case m != nil && l == m.Member: // they put the owner in a tenant of their own
			if !t.Personal && len(s.dependents(t.Relation)) > 0 && u.theirDraft != nil {
				trials = append(trials, s.addOwn(ctx, u, record.TryTie, ours))
				trials[len(trials)-1].Link = l
			}
		case m != nil && l == m.Tenant:
			trials = append(trials, s.entries(ctx, u)...)
		case l.IsParent() && (t.Owner != nil || l.To != nil):
			from := len(trials)
			both(record.TryAttach, record.TryAttach, l, ours)
			for i := from; i < len(trials); i++ {
				trials[i] = s.withReadyParent(ctx, trials[i])
			}
			if whole := parents.With(ours); len(whole.Sent()) > len(ours) && l == t.Owner {
				both(record.TryAttach, record.TryAttach, l, whole.Sent())
			}
		case l.IsUser() && (len(t.Links) > 1 || t.Owner == nil):
			trials = slices.Concat(trials, s.ties(ctx, u, l, tested), s.rewrites(u, l))
		}
	}
	for _, chosen := range choices {
		if t.Membership == nil || t.Personal {
			both(record.TryAddOwn, record.TryChangeOwn, nil, chosen)
		} else if len(chosen.Only(t.Membership.Role)) == 0 {
			both("", record.TryChangeOwn, nil, chosen)
		}
	}
	if len(s.dependents(t.Relation)) > 0 {
		all := fixture.Values{}
		for _, chosen := range tested {
			all = chosen.With(all)
		}
		if t.Bestows || len(all) > 1 {
			both(record.TryAddOwn, "", nil, fixture.Values{})
		}
		if len(all) > 1 {
			both(record.TryAddOwn, record.TryChangeOwn, nil, all)
		}
	}
	return trials
}

// accompanied gives a write of one column that is also made with the values that a check demands along with it.
func (s *Search) accompanied(ctx context.Context, t Trial) Trial {
	if name := firstOf(t.Chosen.Names()); len(t.Chosen) == 1 && len(t.Paths) > 0 {
		if along := s.companions(t.Subject.theirs, name, t.Chosen[name]); len(along) > 0 {
			one, _ := s.possible(ctx, setting(t.Subject.theirs, name, t.Chosen[name]))
			t.Paths = append(t.Paths, t.sending(one.Values).Paths[0])
		}
	}
	return t
}

// withReadyParent gives a trial that is also made with the row that it points at in the states that the table's triggers ask for.
func (s *Search) withReadyParent(ctx context.Context, t Trial) Trial {
	clues, plain := s.book.Triggers(t.Subject.Relation), t
	if t.Link.To == nil || !slices.Contains(clues.Writes, t.Link.To.Relation) {
		return t
	}
	columns := slices.DeleteFunc(slices.Clone(clues.Terms), func(term refs.Term) bool {
		return term.Relation != t.Link.To.Relation || t.Link.To.LinkOn(term.Name) != nil
	})
	states := s.statesIn(ctx, clues, columns, s.wayRow)
	for _, st := range states[max(0, len(states)-maxEdits):] {
		t.Paths = append(slices.Clip(t.Paths), plain.after(st.Arranged()).Paths[0])
	}
	return t
}

// searchWithdrawals has the owner put their row in each state that the select policies test, with the filter that the API needs.
func (s *Search) searchWithdrawals(ctx context.Context, found *Found, u *Subject) {
	owner := s.World.Owner
	if !s.Cell(ctx, u, record.Update, owner, nil).Allowed() || !s.Cell(ctx, u, record.Select, owner, nil).Allowed() || u.Bucket != nil {
		return
	}
	for _, st := range s.States(ctx, u, record.Select) {
		if len(st) > 1 || st[0].Row != u.Row || u.Table.LinkOn(st[0].Column) != nil || s.Cell(ctx, u, record.Select, owner, st).Allowed() {
			continue
		}
		blind := s.change(u, u.Row, record.TryChangeOwn, owner, st[0].Values)
		e := s.Repeat(ctx, blind, blind.Paths[0].With(func(m *act.Move) { m.Blind = false }))
		if e.Filtered = e.Outcome == record.Denied && e.Failure != nil && s.Try(ctx, blind).Allowed(); e.Filtered {
			found.add(e)
		}
	}
}
