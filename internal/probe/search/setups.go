package search

import (
	"context"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// setup is one choice of arguments and of the state of the rows.
type setup struct {
	picks  []pick
	state  State
	mirror State    // of the caller's own rows
	alone  bool     // the stored rows are out of the way
	vacant *Subject // and so is the owner's row of this, for a function that adds one only where there is none
}

// usual gives the setup with the likeliest value of each argument.
func (s *Search) usual(ctx context.Context, way *Way) setup {
	return setup{picks: make([]pick, len(s.arguments(ctx, way)))}
}

func (up setup) with(picks []pick) setup { up.picks = picks; return up }

func (up setup) in(states ...State) setup { up.state = slices.Concat(states...); return up }

// pick chooses among an argument's values.
type pick struct {
	choice int
	own    bool
}

// picking gives the same picks with another in one place.
func picking(picks []pick, place int, p pick) []pick {
	picks = slices.Clone(picks)
	picks[place] = p
	return picks
}

// ownPicks gives the same picks with the caller's own values in place of the owner's.
func (w *Way) ownPicks(picks []pick) []pick {
	picks = slices.Clone(picks)
	for i, p := range picks {
		picks[i].own = w.arguments[i][p.choice].own != nil
	}
	return picks
}

// aimedAt gives the same setup with arguments that fit the row which its state is about, if any have to change: the row's text in
// each that searches for one, and NULL in each that stands for a column which the state empties.
func (w *Way) aimedAt(up setup) []setup {
	picks, row := up.picks, up.state[0].Row
	finds := func(a argument) bool {
		return a.stored == nil && a.column.Relation == row.Table.Relation && row.Table.LinkOn(a.column.Name) == nil &&
			strings.Contains(a.value.Text, fixture.MarkPrefix) && a.value.Text == row.Values[a.column.Name].Text
	}
	for i, p := range picks {
		if choice := slices.IndexFunc(w.arguments[i], finds); choice >= 0 && !w.Writes && !finds(w.arguments[i][p.choice]) {
			picks = picking(picks, i, pick{choice: choice})
		}
		if one := up.state[0]; one.Value().IsNull() && w.arguments[i][p.choice].column == one.term() && !one.onLink() {
			picks = picking(picks, i, pick{choice: slices.IndexFunc(w.arguments[i], argument.isNull)})
		}
	}
	if slices.Equal(picks, up.picks) {
		return nil
	}
	return []setup{up.with(picks)}
}

// deviations gives each other value of each argument, the likelier ones of all arguments first.
func deviations(way *Way, picks []pick, hostile bool) [][]pick {
	var all [][]pick
	with := func(i int, p pick) {
		if p != picks[i] {
			all = append(all, picking(picks, i, p))
		}
	}
	for i, p := range picks {
		if hostile && way.arguments[i][p.choice].own != nil {
			with(i, pick{p.choice, !p.own})
		}
		null := slices.IndexFunc(way.arguments[i], argument.isNull)
		if hostile && null >= 0 {
			with(i, pick{choice: null})
		}
	}
	for choice := 0; slices.ContainsFunc(way.arguments, func(values []argument) bool { return choice < len(values) }); choice++ {
		for i, values := range way.arguments {
			if choice < len(values) && (!values[choice].hostile || hostile && !values[choice].value.IsNull()) {
				with(i, pick{choice: choice})
			}
		}
	}
	return all
}

// sweptPicks gives the other arguments that a caller tries. One who was turned away may get further only by their own id, or none.
func sweptPicks(way *Way, control []pick, turnedAway bool) [][]pick {
	all := deviations(way, control, true)
	if owners := make([]pick, len(control)); !slices.Equal(owners, control) { // the control may have left the owner out of it
		all = slices.Concat(deviations(way, owners, true)[:len(owners)], all, deviations(way, owners, false))
	}
	most := max(maxSweep, 3*len(control))
	if turnedAway {
		most = 2 * len(control)
	} else if way.Dynamic {
		most *= 3
	}
	return upTo(all, most)
}

// mirror gives the stranger's rows the states that the control needed of the owner's which its arguments name. One that says what
// a user is, and might make them an administrator, is left out.
func (s *Search) mirror(way *Way, control setup) (mirror State) {
	for _, one := range control.state {
		t, named := one.Row.Table, false
		for i, p := range control.picks {
			a := way.arguments[i][p.choice]
			named = named || a.own != nil && slices.Contains(a.rows, one.Row)
		}
		ordinary := t.Owner != nil && t.Membership == nil && !t.Personal && !t.Bestows
		common := t.LinkOn(one.Column) == nil && len(fixture.MarksIn(one.Value().SQL)) == 0
		if one.Row = s.World.Has(t, s.World.Stranger); one.Row != nil && named && ordinary && common {
			mirror = append(mirror, one)
		}
	}
	return mirror
}

// crossings has the stranger do with their own rows what the control did with the owner's, but for one of those rows at a time.
// A function may check every argument except one.
func (s *Search) crossings(way *Way, control setup) (all []setup) {
	own := control.with(way.ownPicks(control.picks))
	own.mirror = s.mirror(way, control)
	var places []int
	for i, p := range own.picks {
		if p.own {
			places = append(places, i)
		}
	}
	for _, pair := range way.Clues.Tests { // a join on a name, which two users may have in common
		ours, theirs := s.wayRow(s.model.Of(pair[0].Relation)), s.World.Has(s.model.Of(pair[1].Relation), s.World.Stranger)
		named := func(row *fixture.Row, term refs.Term) bool {
			return row != nil && term.Kind == refs.Column && row.Table.Owner != nil && !row.Table.Personal && !inKey(row.Table, term.Name) &&
				row.Table.LinkOn(term.Name) == nil && len(row.Values.Only(term.Name).Marks()) > 0 && !hints.IsSecret(term.Name)
		}
		if named(ours, pair[0]) && named(theirs, pair[1]) && ours.Table != theirs.Table && len(all) < maxEdits {
			all = append(all, own)
			all[len(all)-1].mirror = State{setting(theirs, pair[1].Name, ours.Values[pair[0].Name])}
		}
	}
	if len(places) < 2 || len(places) == 2 && len(own.mirror) == 0 { // the deviations of the control are the same
		return all
	}
	for _, i := range places {
		crossed := own.with(picking(own.picks, i, pick{choice: own.picks[i].choice}))
		if len(own.mirror) > 0 { // the owner's rows may not need the state
			all = append(all, crossed.in())
		}
		all = append(all, crossed)
	}
	return all
}

// switched gives the setups in which two arguments change together, where each chooses a branch of the code or names a row.
// One that shows rows in some state gets each switch on the rows as they start too.
func switched(way *Way, control setup) (all []setup) {
	type change struct {
		place int
		pick
	}
	var changes []change
	for i, p := range control.picks {
		if way.arguments[i][p.choice].own != nil {
			changes = append(changes, change{i, pick{p.choice, true}})
		}
		branches := way.Clues.Compared(refs.Argument(i), refs.Const)
		for choice, a := range way.arguments[i] {
			flag := way.Function.Args[i].Type.Category == "B" && !a.omitted && !a.hostile
			otherRow := a.own != nil && a.column.Relation != way.arguments[i][p.choice].column.Relation
			if choice != p.choice && (flag || otherRow || slices.Contains(branches, refs.Term{Kind: refs.Const, Name: a.value.Text})) {
				changes = append(changes, change{i, pick{choice: choice}})
			}
		}
	}
	for i, a := range changes {
		for _, b := range changes[:i+1] {
			both := control.with(picking(picking(control.picks, a.place, a.pick), b.place, b.pick))
			if a.place != b.place && (!a.own || !b.own) {
				all = append(all, both)
			}
			if (a == b || a.place != b.place) && !a.own && !b.own && len(control.state) > 0 && !way.Writes {
				all = append(all, both.in())
			}
		}
	}
	return upTo(all, maxSweep)
}
