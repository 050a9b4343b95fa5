package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/record"
)

// maxSweep bounds the other arguments, and the other states, that one actor tries.
const maxSweep = 24

// sweep is one actor's use of a way, in the control's setup and in those next to it.
type sweep struct {
	*Search
	way     *Way
	actor   *fixture.Person
	control candidate

	effects       []*Effect // the plain request's, and then each that is unlike those before it
	seen, answers map[string]bool
	results       []string // how the calls ended, each way once
	distinct      []setup  // the first setup that ended in each of those ways
}

// sweep gives what an actor gets from a way. The stranger's sweep is given to the visitor's, and is nil for any other.
func (s *Search) sweep(ctx context.Context, way *Way, actor *fixture.Person, control candidate, strangers *sweep) *sweep {
	w := &sweep{Search: s, way: way, actor: actor, control: control, seen: map[string]bool{}, answers: map[string]bool{}}
	first, scans := w.begin(ctx)
	switch {
	case w.plainOnly() || first.Wipes() || w.redundant():
		return w
	case w.blind() && strangers != nil && slices.Equal(w.results, upTo(strangers.results, len(w.results))):
		for _, up := range strangers.distinct[len(w.results):] {
			w.try(ctx, up)
		}
	default:
		for _, up := range w.others(ctx, first, scans) {
			w.try(ctx, up)
		}
	}
	for _, e := range w.effects {
		for _, other := range w.effects {
			if len(other.State) > 0 && other.kind() == e.kind() {
				e.Opens = append(e.Opens, other.State)
			}
		}
	}
	return w
}

func (w *sweep) conditioned() bool { return len(w.options.Conditions) > 0 }

// blind reports whether the way does not ask who is calling, and so does for anybody what it does for the stranger.
func (w *sweep) blind() bool {
	way := w.way
	return !way.Clues.AsksWho() && way.Bypasses && way.open(w.World.Stranger) && !slices.Contains(w.options.Named, way.Object)
}

// redundant reports whether the actor is a member who can find nothing that the stranger will not.
func (w *sweep) redundant() bool { return w.actor.Actor == record.Member && w.blind() }

// plainOnly reports whether no other setup could show more than the control's.
func (w *sweep) plainOnly() bool {
	boundView := !w.way.Bypasses && w.way.View != nil && !w.conditioned()
	ownersRead := w.actor == w.World.Owner && !w.way.Writes
	expectedAnswer := w.way.tells() && (w.way.Helper || !w.actor.Actor.Outsider())
	return boundView || ownersRead || expectedAnswer
}

// mayEcho reports whether the actor is a visitor who, if they get nothing, only echoes the stranger.
func (w *sweep) mayEcho() bool {
	return w.actor.Head == nil && w.way.open(w.World.Stranger) && w.way.Clues.AsksWho()
}

// aboutCaller reports whether the way only says yes or no of whoever calls it.
func (w *sweep) aboutCaller() bool { return w.way.tells() && w.way.Clues.AsksWho() }

// begin makes the control's call on the rows as they start, and then in its state. The scans say which states can be left out.
func (w *sweep) begin(ctx context.Context) (first *Effect, scans act.Scans) {
	plain := w.control.in()
	prunes := w.actor.Actor.Outsider() && !w.plainOnly() && !w.conditioned() && !w.aboutCaller() && !w.mayEcho()
	if prunes && len(w.way.Clues.Empties) == 0 && len(w.wayStates(ctx, w.way)) > 0 {
		scans = w.Stage.Scanning(ctx, w.way.Clues.Reads, w.call(w.way, w.actor, plain).Paths[0], func() { first = w.try(ctx, plain) })
	} else {
		first = w.try(ctx, plain)
	}
	if len(w.control.state) > 0 {
		first = w.try(ctx, w.control.setup)
	}
	return first, scans
}

// others gives the setups to try after the first call.
func (w *sweep) others(ctx context.Context, first *Effect, scans act.Scans) (all []setup) {
	way, control, outsider, stranger := w.way, w.control, w.actor.Actor.Outsider(), w.actor == w.World.Stranger
	turnedAway := !stranger && (first.Raised() || w.mayEcho() && first.kind() == "")
	var arguments [][]pick
	switch {
	case w.actor == w.World.Owner && len(w.options.Named) == 0: // with nothing declared, only what the app means them to do matters
		arguments = upTo(deviations(way, control.picks, false), maxSweep/2)
	case outsider || way.Writes:
		arguments = sweptPicks(way, control.picks, turnedAway && !w.Low(w.WayTenancy(way), w.actor))
	}
	for _, picks := range arguments {
		all = append(all, control.with(picks))
	}
	for i, values := range way.arguments { // another branch of the code may look for one of these
		for choice, a := range values {
			if outsider && !turnedAway && a.stored != nil && choice != control.picks[i].choice {
				all = append(all, control.with(picking(control.picks, i, pick{choice: choice})).in(a.stored))
			}
		}
	}
	cutOff := way.crowded() && w.says(way, limited) && first.Failure == nil && len(first.Answer) > 0
	if outsider && !control.alone && cutOff {
		all = append(all, control.setup)
		all[len(all)-1].alone = true
	}
	if outsider && !w.aboutCaller() && !turnedAway || w.conditioned() {
		for _, st := range w.sweptStates(ctx, way, scans) {
			if all = append(all, control.in(st)); stranger {
				all = append(all, way.aimedAt(control.in(st))...)
			}
		}
	}
	if stranger && way.Bypasses && !way.Helper {
		all = slices.Concat(all, w.crossings(way, control.setup), switched(way, control.setup), w.further(ctx, way, control, first))
	}
	return all
}

// try makes one call, and keeps its effect if that is of a new kind.
func (w *sweep) try(ctx context.Context, up setup) *Effect {
	e := w.Try(ctx, w.call(w.way, w.actor, up))
	if result := e.result(); !slices.Contains(w.results, result) {
		w.results, w.distinct = append(w.results, result), append(w.distinct, up)
	}
	telling := w.actor != w.World.Owner && !w.redundant() && (!w.way.tells() || !w.way.Helper && w.actor.Actor.Outsider())
	if answer := strings.Join(e.Answer, "\n"); telling && !w.answers[answer] && answered(e) && len(w.answers) < maxEdits {
		if w.answers[answer], e.Touches = true, append(e.Touches, w.derive(ctx, e)...); len(e.Touches) > 0 {
			e.Presented = w.presented(ctx, e)
		}
	}
	e.compareWith(w.control.effect)
	if kind, state := e.kind(), e.State.String(); len(w.effects) == 0 || kind != "" && !w.seen[kind] && !w.seen[kind+state] {
		e.Extra = len(w.effects) > 0 && (len(e.State) == 0 && w.effects[0].Allowed() || w.seen[state])
		w.seen[kind+state], w.seen[state], w.effects = true, e.Allowed(), append(w.effects, e)
	}
	return e
}

// result tells apart the ways in which a call can end, whoever made it and whatever they could have read anyway.
func (e *Effect) result() string {
	parts := []string{e.Code(), e.Detail, strings.Join(fixture.MarksIn(e.Told()), " ")}
	for _, t := range e.Touches {
		if t.Op != record.Select {
			parts = append(parts, fmt.Sprintf("%p %s %v %v %v", t.Subject, t.Op, t.Side, t.Columns, t.direction()))
		}
	}
	if len(e.Touches) > 0 || answered(e) { // a state, or a value that they present, may excuse it
		parts = append(parts, fmt.Sprint(len(e.Answer), answered(e), e.State.String(), e.Last().Marks()))
	}
	return strings.Join(parts, "\n")
}

// compareWith denies a call that was answered, and did not get what its control did. It notes whether the call works at all.
func (e *Effect) compareWith(control *Effect) {
	if e.Allowed() && len(e.Touches) == 0 && (len(control.Touches) > 0 || !slices.Equal(e.Answer, control.Answer)) {
		e.Outcome = record.Denied // it is a refusal in words
	}
	others := func(t Touch) bool { return t.Side != Own }
	if e.Works = e.Allowed(); e.Works && !slices.ContainsFunc(e.Touches, others) && slices.ContainsFunc(control.Touches, others) {
		e.Outcome, e.Detail = record.Denied, "it reached only rows of their own"
	}
}

// sweptStates gives the other states that a caller tries, after a plain call that looked into some tables.
func (s *Search) sweptStates(ctx context.Context, way *Way, scans act.Scans) []State {
	states := slices.DeleteFunc(slices.Clone(s.wayStates(ctx, way)), func(st State) bool {
		// A column that only a helper tests was tried both ways on the tables whose policies call that helper.
		tests := func(f *catalog.Function) bool {
			return f != way.Function && s.helpers[f] && slices.Contains(s.book.Function(f).Tested, st[0].term())
		}
		return len(st) > 1 || slices.ContainsFunc(way.Clues.Calls, tests) || st.missedBy(scans)
	})
	states = upTo(states, maxSweep)
	for _, u := range way.Reads { // a statement or a branch of its own may test several columns
		var together State
		for _, st := range states {
			one := st[0]
			valued := one.Row == u.Row && u.Table.LinkOn(one.Column) == nil && !one.Value().IsNull()
			if valued && len(together.on(u.Row).Only(one.Column)) == 0 {
				together = append(together, one)
			}
		}
		if len(together) > 1 {
			states = append(states, together)
			if i := slices.IndexFunc(together, func(one Setting) bool { return one.Value().SQL == "now()" }); i >= 0 {
				states = append(states, slices.Replace(slices.Clone(together), i, i+1, setting(u.Row, together[i].Column, lastYear)))
			}
		}
	}
	return states
}

// further gives the setups that go beyond what a way seems meant for. One that writes old rows gets other arguments for a new one.
// One that shows rows which the table shows too gets them in each state in which the table hides them again.
func (s *Search) further(ctx context.Context, way *Way, control candidate, first *Effect) []setup {
	var all []setup
	if way.Writes && control.state.Aged() {
		for _, picks := range deviations(way, control.picks, true) {
			all = append(all, control.with(picks).in())
		}
	}
	for _, u := range way.Reads {
		shown := slices.ContainsFunc(control.effect.Touches, func(t Touch) bool { return t.Subject == u && t.Op == record.Select })
		if !shown || way.Writes || u.Relation.Platform {
			continue
		}
		for _, st := range s.hiddenAgain(ctx, u, first.Actor) {
			all = append(all, control.in(st))
		}
	}
	return upTo(all, maxSweep)
}

// kind tells effects apart by what they reached that is not the actor's, and by what they needed to know.
func (e *Effect) kind() string {
	var parts []string
	for _, t := range e.Touches {
		if t.Side != Own && !t.Known {
			parts = append(parts, fmt.Sprintf("%p %s %v %v %v %v %v",
				t.Subject, t.Op, t.Columns, t.Manner, t.Names, t.Holds, t.direction()))
		}
	}
	if slices.Sort(parts); len(parts) == 0 {
		return ""
	}
	for _, c := range e.Presented {
		parts = append(parts, c.Column)
	}
	return strings.Join(slices.Compact(parts), "\n")
}

// direction sums up what a write chose: whether each number rose, and each role or flag that it set.
func (t Touch) direction() (chosen []string) {
	for _, name := range t.Follows {
		worded := strings.Contains("BES", t.Subject.Table.Column(name).Type.Category) && len(fixture.MarksIn(t.New[name])) == 0
		if t.Moved(name) != 0 {
			chosen = append(chosen, fmt.Sprint(t.Moved(name) > 0))
		} else if worded || t.Subject.Table.LinkOn(name) != nil {
			chosen = append(chosen, t.New[name])
		} else if t.Subject.Table.Platform { // such as the tenant in a user's metadata
			chosen = append(chosen, fixture.MarksIn(t.New[name])...)
		}
	}
	return chosen
}
