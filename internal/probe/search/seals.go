package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// searchSeals looks for a state in which a trigger refuses the owner an ordinary change, and has them get round it: by adding a row
// where they may not change or delete one, or by making the change along with a move to another state.
func (s *Search) searchSeals(ctx context.Context, found *Found, u *Subject) {
	clues, owner := s.book.Triggers(u.Relation), s.World.Owner
	if len(clues.Tested) == 0 || len(u.edits) == 0 || u.Relation.Platform || !s.Cell(ctx, u, record.Update, owner, nil).Allowed() {
		return
	}
	tested := slices.DeleteFunc(slices.Clone(clues.Tested), func(term refs.Term) bool {
		t := s.model.Of(term.Relation)
		return t == nil || t.Personal || t.Membership != nil || len(s.model.Choices(t, t.Column(term.Name))) == 0 || !related(u, t)
	})
	states := slices.DeleteFunc(s.statesIn(ctx, clues, tested, s.wayRow), func(st State) bool { return len(st) > 1 })
	for _, st := range upTo(states, maxValues) {
		sealed := standing{attempt: record.TryUnseal, own: st, how: "while " + st.String()}
		edit := func(values fixture.Values) Trial {
			return sealed.apply(s.change(u, u.Row, "", owner, u.edits[0].With(values)))
		}
		refused := func(t Trial) bool { return len(t.Paths) > 0 && s.Stage.Run(ctx, t.Paths[0]).Raised() }
		if len(u.edits[0].Only(st[0].Column)) > 0 || !refused(edit(nil)) {
			continue
		}
		var trials []Trial
		if st[0].Row != u.Row && refused(sealed.apply(s.Plain(u, record.Delete, owner, nil))) {
			trials = append(trials, sealed.apply(s.Plain(u, record.Insert, owner, nil)))
		}
		for _, next := range states {
			sameColumn := st[0].Row == u.Row && next[0].Row == u.Row && next[0].Column == st[0].Column
			if sameColumn && refused(standing{own: next}.apply(s.Plain(u, record.Update, owner, nil))) {
				trials = append(trials, edit(next[0].Values))
			}
		}
		for _, t := range trials {
			if e := s.Try(ctx, t); e.Allowed() {
				found.add(e)
				return
			}
		}
	}
}
