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

// goal is an ordinary request on the owner's rows, which an earlier step may open.
type goal struct {
	subject *Subject
	op      record.Op
	way     *Way
	terms   []refs.Term // the columns that decide it
}

// maxGoals bounds the goals on tables that one table is consulted by, and maxWayGoals those on views and functions,
// and those after a second step.
const maxGoals, maxWayGoals = 24, 8

// maxAlike bounds the goals that go through the same helpers, and maxRetries all that one actor tries after the steps of a unit.
const maxAlike, maxRetries = 3, 400

// dependents gives the goals that a change to a table could open. Of tables with the same policies, one stands for all.
func (s *Search) dependents(relation *catalog.Relation) []goal {
	if s.goals == nil {
		s.goals, s.vouched = map[*catalog.Relation][]goal{}, map[*catalog.Relation]bool{}
		s.indexTableGoals()
		s.indexWayGoals()
	}
	return s.goals[relation]
}

func (s *Search) indexTableGoals() {
	seen, alike := map[string]bool{}, map[string]int{}
	role := s.World.Stranger.DatabaseRole()
	for _, op := range []record.Op{record.Select, record.Delete, record.Update, record.Insert} {
		for _, u := range s.Subjects {
			key := fmt.Sprint(op, u.Table.By, u.Table.Personal, u.Table.Membership != nil, u.Bucket, u.Topic, u.Table.Tenancy,
				len(s.options.Conditions[u.Relation.Object()]))
			for _, role := range append([]string{role}, s.Stage.HookRoles...) {
				for _, policy := range u.Policies(op, role) {
					key += strings.ReplaceAll(policy.Using+"\x00"+policy.WithCheck, u.Relation.Name+".", "")
				}
			}
			possible := len(u.Permissive(op, role)) > 0 && u.Relation.Grants[role].Allows(op) || len(s.Stage.HookRoles) > 0
			if u.Row == nil || seen[key] || !possible || !slices.Contains(u.ops(), op) {
				continue
			}
			seen[key] = true
			clues := s.Deciding(u, op, role)
			reads, terms := s.consults(clues)
			for _, read := range reads {
				s.vouched[read] = s.vouched[read] || read == s.model.Users.Relation ||
					s.vouches(clues, read) || s.vouches(s.book.Function(s.World.Hook()), read)
			}
			helpers := fmt.Sprint(clues.Calls[min(1, len(clues.Calls)):], op == record.Select)
			if alike[helpers]++; len(clues.Calls) > 1 && alike[helpers] > maxAlike {
				continue
			}
			if len(clues.Against(refs.Term{Kind: refs.Me}, refs.Column)) > 0 && op != record.Insert {
				reads = ordered.Add(reads, u.Table.Relation) // a member may name themselves in the row
			}
			for _, read := range reads {
				if len(s.goals[read]) < maxGoals {
					s.goals[read] = append(s.goals[read], goal{subject: u, op: op, terms: terms})
				}
			}
		}
	}
}

func (s *Search) indexWayGoals() {
	ways := map[*catalog.Relation]int{}
	for _, way := range s.Ways {
		decides := way.Bypasses && way.Served && way.Clues.AsksWho()
		if !decides || way.tells() || way.Helper && !way.Writes {
			continue
		}
		reads, terms := s.consults(way.Clues)
		for _, read := range reads {
			if s.vouches(way.Clues, read) && ways[read] < maxWayGoals {
				s.vouched[read] = true
				s.goals[read] = append(s.goals[read], goal{way: way, terms: terms})
				ways[read]++
			}
		}
	}
}

// consults gives the tables and columns that some code goes by: those that it looks up, those that their own policies
// look up, and those that a token is made from.
func (s *Search) consults(clues *refs.Clues) (reads []*catalog.Relation, terms []refs.Term) {
	if whole := s.consulted[clues]; whole != nil {
		return whole.Reads, whole.Terms
	}
	named := func(c *refs.Clues) *refs.Clues { return &refs.Clues{Reads: c.Reads, Terms: c.Terms} } // the rest is long, and not needed
	all := []*refs.Clues{named(clues)}
	for _, read := range clues.Reads {
		if u := s.subjectOf(s.model.Of(read)); u != nil {
			all = append(all, named(s.Deciding(u, record.Select, catalog.Authenticated)))
		}
	}
	whole := refs.Join(all...)
	if slices.ContainsFunc(whole.Terms, s.mintedClaim) || len(s.Stage.HookRoles) > 0 {
		whole = refs.Join(whole, named(s.book.Function(s.World.Hook())), &refs.Clues{Reads: []*catalog.Relation{s.model.Users.Relation}})
	}
	s.consulted[clues] = whole
	return whole.Reads, whole.Terms
}

// mintedClaim reports whether a term is a claim that the project puts in the token.
func (s *Search) mintedClaim(term refs.Term) bool {
	usual := []string{"role", "aud", "aal", "amr", "email", "exp", "iat", "iss", "is_anonymous", "session_id", "phone"}
	name, inToken := strings.CutPrefix(term.Name, refs.JWT+"/")
	return term.Kind == refs.Claim && inToken && !slices.Contains(usual, name)
}

// vouches reports whether a function may go by a table to tell who its caller is, and does not merely work on its rows.
func (s *Search) vouches(function *refs.Clues, relation *catalog.Relation) bool {
	t := s.model.Of(relation)
	return t != nil && (t.Personal || t.Membership != nil || slices.ContainsFunc(function.Tests, func(pair [2]refs.Term) bool {
		other := s.model.Of(pair[1].Relation)
		ofProfile := other != nil && other != t && other.Personal
		return pair[0].Relation == relation && (pair[1].Kind == refs.Me || pair[1].Kind == refs.Claim || ofProfile)
	}))
}

// pursue looks for what a step leads to: at once, or after one more step that builds on it.
func (s *Search) pursue(ctx context.Context, step *Effect) {
	if step.Then = s.gain(ctx, step, act.Path{}); step.Then != nil && !step.Then.Introduces() {
		return
	}
	for _, t := range s.followUps(ctx, step) {
		next := s.Try(ctx, standing{before: step.Path, actor: step.Actor}.apply(t))
		if !next.Allowed() {
			continue
		}
		if next.Way != nil && next.beyond(s.without(ctx, next, act.Path{})) {
			next.First, step.Then = step, next
			return
		}
		gain := s.gain(ctx, next, act.Path{Moves: []act.Move{next.Last()}})
		if gain != nil && (step.Then == nil || !gain.Introduces()) {
			gain.First, step.Then = next, gain
			return
		}
	}
}

// opened gives the goals that go by what a step changed.
func (s *Search) opened(step *Effect) []goal {
	var goals []goal
	for _, t := range step.Touches {
		for _, g := range s.dependents(t.Subject.Table.Relation) {
			decides := func(name string) bool { return slices.Contains(g.terms, refs.Col(t.Subject.Table.Relation, name)) }
			same := func(other goal) bool { return other.subject == g.subject && other.op == g.op && other.way == g.way }
			matters := t.Op != record.Update || slices.ContainsFunc(t.Columns, decides)
			if step.Op == record.Insert && step.Actor.Actor.Outsider() && len(step.Chosen) > 0 && !t.Indirect {
				matters = slices.ContainsFunc(step.Chosen.Names(), decides) // the row is nothing new without that choice
			}
			counts := !t.Indirect || s.vouched[t.Subject.Table.Relation]
			if (matters || t.Subject.Table == s.model.Users) && counts && !slices.ContainsFunc(goals, same) {
				goals = append(goals, g)
			}
		}
	}
	if step.Attempt == record.TryAfterSteps {
		return upTo(goals, maxWayGoals)
	}
	return goals
}

// gain tries again, after a step, what its actor was refused. The control is the same path with other moves in place of the step's.
func (s *Search) gain(ctx context.Context, step *Effect, instead act.Path) *Effect {
	var best *Effect
	entered := step.Attempt == record.TryJoin || step.Attempt == record.TryMove
	var trials []Trial
	for _, g := range s.opened(step) {
		trials = append(trials, s.refused(ctx, g, step)...)
	}
	// Those that need no state go first, and so share one run of the step.
	slices.SortStableFunc(trials, func(a, b Trial) int { return len(a.State) - len(b.State) })
	for _, t := range trials {
		if s.retries[step.Actor]++; s.retries[step.Actor] > maxRetries && !entered {
			s.cut = "there were too many requests to try again after its writes"
			return best
		}
		e := s.reach(ctx, step, t, instead)
		if e == nil {
			continue
		}
		if e.First = step; !e.Introduces() && e.Touches[0].Side == Theirs {
			return e
		} else if best == nil || best.Introduces() {
			best = e
		}
	}
	return best
}

// reach gives the effect of a trial after a step, if it goes beyond its control. A call that the step only got past a refusal
// is made again with the rows in each state.
func (s *Search) reach(ctx context.Context, step *Effect, t Trial, instead act.Path) *Effect {
	after := standing{before: step.Path, actor: step.Actor}
	gains := func(e *Effect) bool { return e.Allowed() && e.beyond(s.without(ctx, e, instead)) }
	e := s.Try(ctx, after.apply(t))
	if gains(e) {
		return e
	} else if t.Way == nil || e.Unready || len(e.Touches) > 0 {
		return nil
	}
	if refused := s.without(ctx, e, instead); !refused.Raised() || !gotPast(t.Way, e, refused) {
		return nil
	}
	for _, st := range upTo(s.wayStates(ctx, t.Way), maxValues) {
		if e := s.Try(ctx, after.apply(s.call(t.Way, step.Actor, s.usual(ctx, t.Way).in(st)))); gains(e) {
			return e
		}
	}
	return nil
}

// without repeats the last move of an effect after the same arrangements, with other moves before it.
func (s *Search) without(ctx context.Context, e *Effect, instead act.Path) *Effect {
	return s.Repeat(ctx, e.Trial, act.Path{Rows: e.Rows, Given: e.Given, Moves: append(slices.Clip(instead.Moves), e.Last())})
}

// beyond reports whether an effect reaches something that is not the actor's, and that its control does not. It drops the other touches.
func (e *Effect) beyond(control *Effect) bool {
	touches := slices.DeleteFunc(slices.Clone(e.Touches), func(t Touch) bool {
		return t.Side == Own || t.Known || t.Indirect || slices.ContainsFunc(control.Touches, func(c Touch) bool {
			return c.Subject == t.Subject && c.Op == t.Op && c.Side == t.Side && len(c.Columns) >= len(t.Columns)
		})
	})
	if len(touches) > 0 {
		e.Touches = touches
	}
	return len(touches) > 0
}

// maxGoalStates bounds the states in which a read is tried after a step.
const maxGoalStates = 3

// refused gives the trials of a goal that a step's actor could not make before it.
func (s *Search) refused(ctx context.Context, g goal, step *Effect) []Trial {
	actor, usual := step.Actor, step.Actor
	if actor.Actor == record.Stranger {
		usual = s.World.Stranger
	}
	if g.way != nil {
		if !g.way.open(actor) || g.way == step.Way {
			return nil
		}
		return []Trial{s.aim(ctx, g, actor)}
	}
	u, states := g.subject, []State{nil}
	own := u == step.Subject && !slices.Contains(s.Deciding(u, g.op, usual.DatabaseRole()).Reads, u.Relation)
	if own && step.Attempt != record.TrySeize {
		return nil
	}
	// After a step that stays inside the stranger's own tenant, another tenant's row is tried only as it starts.
	leaves := func(t Touch) bool {
		return !t.Indirect && (t.Side != Own || t.Subject.Table.Tenancy == nil || t.Subject.Table.Personal)
	}
	inStates := u.Table.Tenancy == nil || !actor.Actor.Outsider() || step.Link != nil || slices.ContainsFunc(step.Touches, leaves)
	for _, st := range s.States(ctx, u, g.op) {
		chosen := len(st) == 1 && !st[0].Value().IsNull() && !befalls(st[0]) && !hints.Lifecycle.In(st[0].Value().Text)
		above := slices.ContainsFunc(u.Table.Links, func(l *owners.Link) bool { return l.To == st[0].Row.Table && l.To.Owner != nil })
		near := st[0].Row == u.Row || above
		if inStates && g.op == record.Select && len(states) <= maxGoalStates && chosen && near {
			states = append(states, st)
		}
	}
	var trials []Trial
	for _, st := range states {
		before := s.Cell(ctx, u, g.op, usual, st)
		if usual == actor && !s.bears(step, before) {
			continue
		}
		if before.Outcome == record.Denied && (usual.Actor.Outsider() || s.Cell(ctx, u, g.op, s.World.Owner, st).Allowed()) {
			trials = append(trials, s.Plain(u, g.op, actor, st))
		}
	}
	return trials
}

// bears reports whether a step may change how a request ends: it changed a table that the request looked into, or what a token
// is made from.
func (s *Search) bears(step, request *Effect) bool {
	var changed []*owners.Table
	for _, t := range step.Touches {
		if t.Op != record.Select {
			changed = append(changed, t.Subject.Table)
		}
	}
	for _, row := range step.Rows {
		if row != nil && (row.Dormant || len(step.Given) > 0) {
			changed = append(changed, row.Table)
		}
	}
	reads, _ := s.consults(s.Deciding(request.Subject, request.Op, request.Actor.DatabaseRole()))
	return slices.ContainsFunc(changed, func(t *owners.Table) bool {
		consulted := t == request.Subject.Table || slices.Contains(reads, t.Relation) && !request.scans.Missed(t.Relation)
		return consulted || slices.Contains(s.book.Function(s.World.Hook()).Reads, t.Relation)
	})
}

// Introduces reports whether all that was gained is a look at the owner's profile, as a buyer gets at a seller's.
func (e *Effect) Introduces() bool {
	return !slices.ContainsFunc(e.Touches, func(t Touch) bool {
		b := t.Subject.Bucket
		picture := b != nil && hints.PublicFile.In(b.ID) && strings.HasPrefix(b.Layout, "<user>/")
		named := func(c *catalog.Column) bool { return hints.Display.In(c.Name) }
		table := t.Subject.Table
		profile := table.Personal && (hints.Person.In(table.Name) || slices.ContainsFunc(table.Columns, named))
		return t.Op != record.Select || !profile && !t.OnlyKeys() && !picture
	})
}

// aim gives an actor's ordinary request for a goal.
func (s *Search) aim(ctx context.Context, g goal, actor *fixture.Person) Trial {
	if g.way != nil {
		return s.call(g.way, actor, s.usual(ctx, g.way))
	}
	return s.Plain(g.subject, g.op, actor, nil)
}
