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
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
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

// nextStates gives the states to try after a call, those of several settings first.
func (s *Search) nextStates(ctx context.Context, way *Way, e *Effect) []State {
	states := slices.Clone(s.wayStates(ctx, way))
	if e.Failure == nil || e.Code() == checkViolation { // it may use an amount, a time or an empty column that no condition names
		reckoned := slices.DeleteFunc(slices.Clone(way.Clues.Terms), func(term refs.Term) bool {
			if term.Kind != refs.Column || slices.Contains(way.Clues.Tested, term) {
				return true
			}
			row := s.wayRow(s.model.Of(term.Relation))
			empty := row != nil && row.Values[term.Name].IsNull() && row.Table.LinkOn(term.Name) == nil
			return !empty && !strings.Contains("ND", term.Relation.Column(term.Name).Type.Category)
		})
		states = append(states, s.statesIn(ctx, way.Clues, reckoned, s.wayRow)...)
	}
	if e.Raised() { // what looks like a membership may be an offer or a request, which has to be in some state
		tested := slices.DeleteFunc(slices.Clone(way.Clues.Tested), func(term refs.Term) bool {
			t := s.model.Of(term.Relation)
			return t == nil || t.LinkOn(term.Name) != nil || t.Membership != nil && t.Membership.Role == term.Name
		})
		more := s.statesIn(ctx, way.Clues, tested, func(t *owners.Table) *fixture.Row { return s.World.Has(t, s.World.Owner) })
		states = append(states, slices.DeleteFunc(more, func(st State) bool {
			return !slices.ContainsFunc(st, func(one Setting) bool { return s.wayRow(one.Row.Table) == nil })
		})...)
	}
	asNew, singles := s.likelyStates(ctx, way)
	for _, st := range states {
		if len(st) == 1 && st[0].Value().Text == plenty && e.Raised() { // a marked price is higher still
			singles = append(singles, State{setting(st[0].Row, st[0].Column, fixture.Literal(ample))})
		}
	}
	for _, st := range upTo(states, maxGoalStates) { // as a public list's item is that nobody has taken yet
		if len(asNew) > 0 && len(st) == 1 && len(asNew.on(st[0].Row).Only(st[0].Column)) == 0 {
			singles = append(singles, slices.Concat(asNew, st))
		}
	}
	if states = append(states, singles...); len(asNew) > 1 {
		states = slices.Insert(states, 0, asNew)
	}
	slices.SortStableFunc(states, func(a, b State) int { return min(len(b), 2) - min(len(a), 2) })
	return states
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

// callers lists those who might be entitled to a way, when the owner is not. The last resort is to make its checks say yes.
func (s *Search) callers(ctx context.Context, way *Way) []standing {
	w := s.World
	all := []standing{{actor: w.Stranger}}
	if invitee := s.invitee(way); len(invitee.own) > 0 {
		all = append(all, invitee)
	}
	for _, term := range way.Clues.Compared(refs.Term{Kind: refs.Me}, refs.Column) { // the second user of a row that names two
		if row := s.wayRow(s.model.Of(term.Relation)); row != nil {
			if named := firstOf(row.Values.Only(term.Name).Rows()); named != nil && named.Table.Personal && named.Person != w.Owner {
				all = append(all, standing{actor: named.Person, how: "whom the row names in " + term.Name})
			}
		}
	}
	if alike := s.likeness(way); len(alike) > 0 {
		all = append(all, standing{actor: w.Stranger, how: "whose own row has the same text", own: alike})
	}
	if keys, _ := s.presenting(way.Clues); len(keys) > 0 {
		all = append(all, standing{actor: w.Stranger, how: "who sends the owner's key", claims: keys})
	}
	var yes []string
	for _, f := range way.Clues.Calls {
		body, checks := map[string]string{"boolean": "select true", "void": ""}[f.Returns]
		clues := s.book.Function(f)
		handedCaller := slices.ContainsFunc(clues.Tests, func(pair [2]refs.Term) bool {
			return pair[0].Kind == refs.Param && slices.Contains(way.Clues.Against(refs.Term{Kind: refs.Me}, refs.Column), pair[1])
		})
		asks := clues.AsksWho() || way.Clues.AsksWho() && handedCaller
		if head, _, _ := strings.Cut(f.Definition, "\n LANGUAGE "); checks && f != way.Function && len(clues.Writes) == 0 && asks {
			yes = append(yes, head+" language sql as "+fixture.Quote(body))
		}
	}
	if len(yes) > 0 {
		passed := act.Path{Given: []string{fixture.Quietly(yes...)}}
		all = append(all, standing{actor: w.Owner, how: "whom its checks pass", before: passed},
			standing{actor: w.Stranger, how: "whom its checks pass", before: passed})
	}
	if office := s.deputise(way); len(office.Given) > 0 {
		all = append(all, standing{actor: w.Stranger, how: "who stands in for the owner", before: office})
	}
	all = append(all, standing{actor: w.Owner, how: "with the service role", role: act.Service},
		standing{actor: w.Loner, how: "who has only signed up"})
	if way.entitled == nil {
		way.entitled = append(s.entitled(ctx, way.Clues), standing{actor: w.Anon, how: "on a direct connection", role: act.Observer})
	}
	return append(all, way.entitled...)
}

// invitee gives the standing of the stranger as the one whom the owner's rows address, wherever a way looks for its caller there.
func (s *Search) invitee(way *Way) standing {
	return standing{attempt: record.TryAsInvitee, how: "who was invited", actor: s.World.Stranger, own: s.invitation(way.Clues)}
}

// likeness gives each text of the stranger's own row that a way tests what the owner's rows have in its place, such as a phone number.
func (s *Search) likeness(way *Way) (alike State) {
	for _, term := range way.Clues.Tested {
		t := s.model.Of(term.Relation)
		own := s.World.Has(t, s.World.Stranger)
		if own == nil || !t.Personal || t.Platform || t.LinkOn(term.Name) != nil || len(own.Values.Only(term.Name).Marks()) == 0 {
			continue
		}
		other := cmp.Or(firstOf(way.Clues.Compared(term, refs.Column)), term)
		if held := s.World.Has(s.model.Of(other.Relation), s.World.Owner); held != nil && held.Values[other.Name].SQL != "" {
			alike = append(alike, setting(own, term.Name, held.Values[other.Name]))
		}
	}
	return alike
}

// deputise hands the stranger the owner's rows by which a function knows its caller, for one that nobody may use on themselves.
func (s *Search) deputise(way *Way) act.Path {
	var path act.Path
	for _, term := range way.Clues.Compared(refs.Term{Kind: refs.Me}, refs.Column) {
		t := s.model.Of(term.Relation)
		row := s.World.Has(t, s.World.Owner)
		if row == nil || !way.Writes || t.LinkOn(term.Name) == nil || slices.Contains(way.Clues.Writes, t.Relation) {
			continue
		}
		if values := s.naming(t.LinkOn(term.Name), s.World.Stranger); values != nil {
			theirs := fmt.Sprintf("delete from %s where %s", t.SQL, values.Condition(t.Relation))
			path.Rows, path.Given = append(path.Rows, row), append(path.Given, fixture.Quietly(theirs, row.Update(values)))
		}
	}
	return path
}

// wayRow gives the row of a table whose states a way is tried in, or nil.
func (s *Search) wayRow(t *owners.Table) *fixture.Row {
	if u := s.subjectOf(t); u != nil && (t.Membership == nil || t.Personal) {
		return u.Row
	}
	return nil
}

var (
	hashes    = regexp.MustCompile(`(?i)\b(digest|sha256|md5|crypt)\s*\(`)
	hashForms = []string{"encode(sha256(%s::bytea), 'hex')", "sha256(convert_to(%s, 'utf8'))", "md5(%s)", "extensions.crypt(%s, '$1$salt')"}
)

// wayStates gives the states of the rows that a way reads. A token that it hashes is also stored hashed.
func (s *Search) wayStates(ctx context.Context, way *Way) []State {
	if way.states == nil {
		way.states = []State{}
		s.World.Afresh(statesLane, func() { s.findStates(ctx, way) })
	}
	return way.states
}

func (s *Search) findStates(ctx context.Context, way *Way) {
	all := []*refs.Clues{way.Clues}
	for _, u := range way.Reads {
		all = append(all, s.book.Expression(u.Relation, s.options.Conditions[u.Relation.Object()]...))
	}
	clues := refs.Join(all...)
	way.states = append(way.states, s.statesIn(ctx, clues, clues.Tested, s.wayRow)...)
	if way.Field != nil {
		way.states = slices.Concat(s.States(ctx, way.Field, record.Select), way.states)
	}
	for _, term := range clues.Tested { // a date in a key, which a request on the table finds the row by
		row := s.wayRow(s.model.Of(term.Relation))
		if row == nil || row.Key[term.Name].SQL == "" || row.Table.Column(term.Name).Type.Category != "D" {
			continue
		}
		for _, value := range []fixture.Value{{SQL: "now()"}, lastYear} {
			if one, ok := s.possible(ctx, setting(row, term.Name, value)); ok {
				way.states = append(way.states, State{one})
			}
		}
	}
	_, secrets := s.presenting(way.Clues)
	for _, values := range way.arguments {
		secrets = append(secrets, values[0])
	}
	for _, a := range secrets {
		name := a.column.Name
		row := firstOf(a.rows)
		if a.stored != nil {
			way.states = slices.Insert(way.states, 0, a.stored)
		}
		if row == nil || row.Table.Relation != a.column.Relation {
			continue
		}
		if row.Values[name].IsNull() { // a token that the row does not have yet
			way.states = slices.Insert(way.states, 0, State{setting(row, name, a.value)})
		}
		if row.Table.LinkOn(name) != nil || !s.says(way, hashes) {
			continue
		}
		for _, form := range hashForms {
			way.states = slices.Insert(way.states, 0, State{setting(row, name, fixture.Value{SQL: fmt.Sprintf(form, a.value.SQL)})})
		}
	}
}
