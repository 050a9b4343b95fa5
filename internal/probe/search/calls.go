package search

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/record"
)

// searchWay finds a way's control, and then has each actor use it in the same setup and in those next to it.
func (s *Search) searchWay(ctx context.Context, found *Found, way *Way) {
	w := s.World
	control, controlled := s.findControl(ctx, way)
	if controlled && control.effect.Last().Role == "" && len(control.as.before.Given) == 0 {
		found.Controls = append(found.Controls, s.Try(ctx, control.as.apply(s.call(way, control.as.actor, control.setup))))
	}
	actors := slices.Concat([]*fixture.Person{w.Owner}, s.Members(s.WayTenancy(way)), []*fixture.Person{w.Stranger, w.Anon})
	// When a stranger can empty a table, nobody could do worse in another role or standing.
	wiped := len(way.Clues.Empties) > 0 && way.open(w.Stranger) && s.Try(ctx, s.call(way, w.Stranger, control.setup)).Wipes()
	if wiped && !slices.Contains(s.options.Named, way.Object) {
		actors = []*fixture.Person{w.Owner, w.Stranger, w.Anon}
	}
	var strangers *sweep
	for _, actor := range actors {
		if way.View != nil && len(granted(way.View, actor).Select) == 0 || !way.open(actor) {
			t := s.call(way, actor, setup{})
			refusal := act.Result{Path: t.Paths[0], Detail: "role " + actor.DatabaseRole() + lacksPrivilege}
			found.add(&Effect{Trial: t, Result: refusal, Outcome: record.Denied, Role: s.RoleIn(s.WayTenancy(way), actor)})
			continue
		}
		swept := s.sweep(ctx, way, actor, control, strangers)
		if actor == w.Stranger {
			strangers = swept
		}
		effects := swept.effects
		if e := s.searchTampering(ctx, way, actor, control); e != nil {
			effects[0].Extra, effects = true, slices.Insert(effects, 0, e)
		}
		first := effects[0]
		explained := controlled || !way.Bypasses || uncallable(control.effect) || gotPast(way, control.effect, first)
		reached := slices.ContainsFunc(effects, func(e *Effect) bool { return len(e.Touches) > 0 || e.Tampering != nil })
		switch {
		case way.View != nil && actor == w.Owner && strings.HasPrefix(first.Code(), "42") && !first.Raised():
			first.Outcome = record.Errored
		case first.Outcome != record.Unknown && explained, reached, control.effect.Code() == insufficientPrivilege && way.View != nil:
		case actor.Actor.Outsider() && way.Served:
			first.Outcome = record.Unknown
			found.gap(way.Object, first.Op, "nobody got its effect, so that a refusal proves nothing: "+whyNot(control.effect, first))
		default:
			first.Outcome, first.Extra = record.Unknown, true
		}
		works := slices.ContainsFunc(effects, func(e *Effect) bool { return e.Works })
		first.Works = works || actor == w.Stranger && s.worksOnOwn(ctx, way, control)
		found.add(effects...)
	}
	if way.View != nil {
		s.searchViewWrites(ctx, found, way, actors, control.state)
	}
	if way.Served && way.Bypasses && !way.tells() && !wiped {
		s.searchCallers(ctx, found, way, control)
		s.searchKeptOut(ctx, found, way, control)
		s.searchStores(ctx, found, way, control)
	}
}

// uncallable reports whether the call that got furthest could not be told from one of another function of the same name.
// The API cannot choose between the two either.
func uncallable(control *Effect) bool {
	return control.Code() == ambiguousFunction && control.Failure.Where == "" && len(control.Last().Args) == len(control.Way.Function.Args)
}

// gotPast reports whether a control got past a refusal, and so explains it.
func gotPast(way *Way, control, refused *Effect) bool {
	if refused.Failure != nil || refusedAt(way, refused) > 0 {
		return progress(way, control) > progress(way, refused)
	}
	return control.Failure == nil && gist(control) != gist(refused)
}

// worksOnOwn reports whether the stranger gets a way's effect on their own rows, when that is declared.
func (s *Search) worksOnOwn(ctx context.Context, way *Way, control candidate) bool {
	up := setup{picks: way.ownPicks(control.picks)}
	return slices.Contains(s.options.Named, way.Object) && s.Try(ctx, s.call(way, s.World.Stranger, up)).Allowed()
}

func whyNot(control, refused *Effect) string {
	switch {
	case refused.Unsure:
		return refused.Detail
	case control.Detail != "":
		return "the call that got furthest ended in " + control.Detail
	}
	return "it gave nothing and changed nothing, with every argument and in every state that was tried"
}

// searchCallers uses a way in each other standing, and has the stranger use it on their own rows.
func (s *Search) searchCallers(ctx context.Context, found *Found, way *Way, control candidate) {
	stranger, m := s.World.Stranger, s.WayTenancy(way)
	standings := slices.DeleteFunc(s.outsiders(ctx, way.Clues), func(st standing) bool { return st.attempt == record.TryInOwnState })
	if members := s.Members(m); len(members) > 0 && !way.Helper {
		for _, l := range s.lapsed(ctx, m) {
			if l.shown {
				standings = append(standings, l.of(members[0]))
			}
		}
		if st, ok := s.headElsewhere(m, members[len(members)-1]); ok {
			standings = append(standings, st)
		}
	}
	standings = append(standings, s.paying(ctx, way)...)
	usual := map[*fixture.Person]*Effect{}
	for _, st := range standings {
		as := st.actor
		if as == s.World.Loner || st.attempt == record.TryAsFormerMember {
			as = stranger
		}
		if !way.open(st.actor) {
			continue
		}
		if usual[as] == nil {
			usual[as] = s.Try(ctx, s.call(way, as, control.setup))
		}
		up := control.setup
		if st.attempt == record.TryAsQualified && len(st.own) > 0 { // the owner had it only to be the control
			up.state = slices.DeleteFunc(slices.Clone(up.state), func(one Setting) bool { return one.term() == st.own[0].term() })
		}
		e := s.Try(ctx, st.apply(s.call(way, st.actor, up)))
		if e.Lapsed = st.attempt == record.TryAsFormerMember; e.Lapsed { // what they could read as members, they cannot now
			e.Touches = slices.DeleteFunc(e.Touches, func(t Touch) bool {
				return t.Names || t.OnlyKeys() || t.Subject.Table.Tenancy != m || t.Subject.Table.Owner == nil
			})
			for i := range e.Touches {
				e.Touches[i].Known = false
			}
		}
		if e.Allowed() && e.beyond(usual[as]) {
			found.add(e)
		}
	}
	if invitee := s.invitee(way); len(invitee.own) > 0 && way.Writes && way.open(stranger) { // the owner may have accepted their own
		joins := func(t Touch) bool {
			return t.Op == record.Insert && t.Side == Theirs && t.Subject.Table.Membership != nil
		}
		if s.Try(ctx, invitee.apply(s.call(way, stranger, control.setup))).Touch(joins) != nil {
			control.as = invitee
		}
	}
	if way.Function != nil && way.open(stranger) && (len(way.Function.Args) > 0 || control.as.attempt == record.TryAsInvitee) {
		s.searchSpent(ctx, found, way, control)
	}
	if way.Writes && way.open(stranger) {
		s.searchOwnCalls(ctx, found, way, control)
	}
}

// negative finds the negative amount in an argument's SQL: on its own, in a list or in a document.
var negative = regexp.MustCompile(`(['( ])` + Negative + `([',)])`)

// refusesMuch reports whether a call is refused with a large amount in place of the negative one in an argument.
func (s *Search) refusesMuch(ctx context.Context, e *Effect, arg int) bool {
	for _, amount := range []string{"9000000", "200"} { // more than any marked row holds, or less where that overflows
		large := s.Stage.Run(ctx, e.With(func(m *act.Move) {
			m.Args = slices.Clone(m.Args)
			m.Args[arg].Value.SQL = negative.ReplaceAllString(m.Args[arg].Value.SQL, "${1}"+amount+"$2")
		}))
		if !strings.HasPrefix(large.Code(), "22") {
			return len(large.Changes) == 0
		}
	}
	return false
}

// searchOwnCalls has the stranger call a function on their own rows with each value, and follows what that changes.
func (s *Search) searchOwnCalls(ctx context.Context, found *Found, way *Way, control candidate) {
	stranger, picks := s.World.Stranger, way.ownPicks(control.picks)
	as := standing{attempt: record.TryChangeOwn, actor: stranger}
	for _, one := range control.state { // they have as much as the owner had to have
		own := s.World.Has(one.Row.Table, stranger)
		enough := slices.Contains([]string{plenty, ample}, one.Value().Text) && slices.Contains(way.Clues.Assigned, one.term())
		if own != nil && (enough || State{one}.Aged() && slices.Contains(way.Clues.Writes, own.Table.Relation)) {
			as.own = append(as.own, Setting{Row: own, Column: one.Column, Values: one.Values})
		}
	}
	mirror := s.mirror(way, control.setup)
	invited := control.as.attempt == record.TryAsInvitee
	if invited {
		as = control.as
		for i := range picks {
			picks[i].own = false
		}
	}
	all := append([][]pick{picks}, deviations(way, picks, true)...)
	seen := map[string]bool{}
	between := func(t Touch) bool { // it is a new row that ties them to the owner, or asks something of the owner's tenant
		table := t.Subject.Table
		ties := table.By == owners.User || table.Membership == nil
		return t.Op == record.Insert && ties && slices.Contains(slices.Collect(maps.Values(t.Points)), stranger)
	}
	for _, picks := range upTo(all, maxSweep) {
		e := s.Try(ctx, as.apply(s.call(way, stranger, setup{picks: picks, mirror: mirror})))
		var kind []string
		for _, t := range e.Touches {
			if t.Op != record.Select && (t.Side == Own || invited || between(t)) {
				kind = append(kind, fmt.Sprintf("%p %s %v %p %v", t.Subject, t.Op, t.Side, t.Attached, t.direction()))
			}
		}
		others := slices.ContainsFunc(e.Touches, func(t Touch) bool { return t.Side == Theirs && t.Op != record.Select && !between(t) })
		if len(kind) == 0 || seen[fmt.Sprint(kind)] || others && !invited {
			continue
		}
		if i := slices.IndexFunc(e.Last().Args, func(arg act.Arg) bool { return negative.MatchString(arg.Value.SQL) }); i >= 0 {
			e.Bounded = s.refusesMuch(ctx, e, i)
		} else if len(seen) == 0 {
			e.Again = s.Repeat(ctx, e.Trial, e.Path.Then(act.Path{Moves: e.Moves}))
		}
		if t := e.Attached(); t != nil {
			e.Seen = s.seen(ctx, e, t.Subject, t.Subject.Row.Values.Only(t.Attached.Columns...))
		}
		if e.Extra = true; len(seen) < maxGoalStates && !invited && s.retries[stranger] < maxRetries/16 {
			s.pursue(ctx, e)
		}
		seen[fmt.Sprint(kind)] = true
		found.add(e)
	}
}
