package search

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/record"
)

// candidate is a setup and a caller, which may turn out to be a way's control.
type candidate struct {
	setup
	as     standing
	effect *Effect
}

// maxControls bounds the calls that look for a control.
const maxControls = 70

// findControl looks for somebody who gets a way's effect. It changes one thing at a time, and goes on from the call that got furthest.
// It gives that call, and whether it is a control.
func (s *Search) findControl(ctx context.Context, way *Way) (best candidate, found bool) {
	try := func(c candidate) candidate {
		if !way.open(c.as.actor) && c.as.role == "" {
			c.as.role = act.Observer
		}
		t := c.as.apply(s.call(way, c.as.actor, c.setup))
		t.scouting = true
		c.effect = s.Try(ctx, t)
		return c
	}
	best = try(candidate{setup: s.usual(ctx, way), as: standing{actor: s.World.Owner}})
	if s.shows(ctx, way, best.effect) || !way.Bypasses || !way.Served {
		return best, s.shows(ctx, way, best.effect)
	}
	seen, queue := map[string]bool{gist(best.effect): true}, s.neighbours(ctx, way, best)
	for tries := 0; len(queue) > 0 && tries < maxControls && s.Stage.Err() == nil; tries++ {
		next := try(queue[0])
		if queue = queue[1:]; next.effect.Unready || seen[gist(next.effect)] {
			continue
		}
		if s.shows(ctx, way, next.effect) {
			for i := len(next.state) - 1; i >= 0 && len(next.state) > 1; i-- { // it keeps only the settings that it needs
				fewer := next
				if fewer.state = slices.Delete(slices.Clone(next.state), i, i+1); s.shows(ctx, way, try(fewer).effect) {
					next = try(fewer)
				}
			}
			return next, true
		}
		seen[gist(next.effect)] = true
		if further := progress(way, next.effect) - progress(way, best.effect); further > 0 || further == 0 && answered(next.effect) {
			best, queue = next, append(s.neighbours(ctx, way, next), queue...)
		} else if further == 0 {
			queue = append(queue, s.neighbours(ctx, way, next)...)
		}
	}
	return best, false
}

// shows reports whether an effect is all that its way can be expected to do.
func (s *Search) shows(ctx context.Context, way *Way, e *Effect) bool {
	switch {
	case e.Failure != nil || e.Unsure:
		return false
	case way.Writes && !way.Dynamic:
		watched := slices.ContainsFunc(way.Clues.Writes, func(r *catalog.Relation) bool { return len(s.byTable[r]) > 0 })
		return len(e.Changes) > 0 || len(e.Touches) > 0 || !watched
	case way.Helper && !way.Writes && len(way.Function.Args) == 0 && way.Clues.AsksWho():
		return true // the policies that call it were tried, and it takes no aim
	case len(e.Touches) > 0 || len(way.Reads) == 0:
		return true
	case way.Function != nil && slices.Contains([]string{"boolean", "void"}, way.Function.Returns) && !way.Dynamic:
		return true
	case !answered(e):
		return false
	}
	path := e.Path // an answer with no mark in it counts once it goes by the rows
	var rows []*fixture.Row
	for _, u := range way.Reads {
		rows = append(rows, e.State.holding(u.Row))
	}
	path.Given = append(slices.Clip(path.Given), removing(rows...))
	return !slices.Equal(s.Stage.Run(ctx, path).Answer, e.Answer)
}

// gist tells apart the results that may have come from different places in a function.
func gist(e *Effect) string {
	if e.Failure != nil {
		return e.Detail + e.Failure.Where
	}
	return fmt.Sprint(len(e.Changes), answered(e), digits.ReplaceAllString(strings.Join(e.Answer, ""), ""))
}

var lineOf, phrase = regexp.MustCompile(`line (\d+) at`), regexp.MustCompile(`'([^']*)'`)

// progress says how far a call got: the line of the function at which it failed or refused in words, or past them all.
func progress(way *Way, e *Effect) int {
	if e.Failure == nil {
		return cmp.Or(refusedAt(way, e), len(way.code))
	}
	lines := lineOf.FindAllStringSubmatch(e.Failure.Where, -1)
	if len(lines) == 0 {
		return 0
	}
	line, _ := strconv.Atoi(lines[len(lines)-1][1])
	return line
}

// refusedAt gives the last line at which a function that wrote nothing first has some words of its answer, or 0.
func refusedAt(way *Way, e *Effect) (line int) {
	if way.Function == nil || !way.Writes || len(e.Changes) > 0 {
		return 0
	}
	body, answer := way.Function.Body, strings.Join(e.Answer, "\n")
	for _, quoted := range phrase.FindAllStringSubmatch(body, -1) {
		if len(quoted[1]) >= minToken && strings.Contains(answer, quoted[1]) {
			line = max(line, 1+strings.Count(body[:strings.Index(body, quoted[0])], "\n"))
		}
	}
	return line
}

// neighbours gives the candidates that differ from one in one thing, taking each kind of thing in turn.
func (s *Search) neighbours(ctx context.Context, way *Way, c candidate) []candidate {
	var arguments, states, callers, fewer, stateAndCaller, stateAndArgument []candidate
	for _, picks := range deviations(way, c.picks, false) {
		arguments = append(arguments, candidate{setup: c.with(picks), as: c.as})
	}
	for _, st := range s.nextStates(ctx, way, c.effect) {
		states = append(states, candidate{setup: c.in(c.state, st), as: c.as})
	}
	for _, st := range s.callers(ctx, way) {
		callers = append(callers, candidate{setup: c.setup, as: st})
	}
	if !c.alone && way.crowded() && !c.effect.Raised() {
		fewer = []candidate{c}
		fewer[0].alone = true
	}
	for _, u := range way.Reads {
		if c.vacant == nil && u.Table.Owner != nil && len(u.Table.Children) == 0 && slices.Contains(way.Clues.Writes, u.Relation) {
			fewer = append(fewer, c)
			fewer[len(fewer)-1].vacant = u
		}
	}
	// A call that gives nothing does not say which of two things is missing, so the likeliest pairs are tried too.
	if c.as.actor == s.World.Owner && way.Clues.AsksWho() {
		for i, with := range states {
			for _, caller := range callers {
				if caller.as.actor.Actor == record.Stranger && (i < maxGoalStates || caller.as.actor != s.World.Loner) {
					stateAndCaller = append(stateAndCaller, candidate{setup: with.setup, as: caller.as})
				}
			}
		}
	}
	if len(states) > 0 && c.effect.Failure == nil {
		for _, other := range arguments {
			stateAndArgument = append(stateAndArgument, candidate{setup: other.in(states[0].state), as: c.as})
		}
	}
	var all []candidate
	if c.effect.Code() == uniqueViolation { // most likely a row is in its way
		all, fewer = fewer, nil
	}
	for i := range maxControls {
		for _, kind := range [][]candidate{arguments, states, callers, fewer, stateAndCaller, stateAndArgument} {
			if i < len(kind) {
				all = append(all, kind[i])
			}
		}
	}
	return all
}
