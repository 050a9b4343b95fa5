package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// searchCopies has outsiders read the whole of a table that triggers write, and looks for what the owner keeps elsewhere.
func (s *Search) searchCopies(ctx context.Context, found *Found, u *Subject) {
	way := &Way{Object: u.Relation.Object(), View: u.Relation, Served: u.Served}
	for _, source := range append([]*Subject{s.subjectOf(s.model.Users)}, s.Subjects...) {
		if source.Table != u.Table && slices.Contains(s.book.Triggers(source.Relation).Writes, u.Relation) {
			way.Reads = append(way.Reads, source)
		}
	}
	for _, actor := range []*fixture.Person{s.World.Stranger, s.World.Anon} {
		columns := granted(u.Relation, actor).Select
		closed := len(columns) == 0 || u.Relation.RLS && len(u.Permissive(record.Select, actor.DatabaseRole())) == 0
		if len(way.Reads) == 0 || u.Relation.Platform || closed {
			continue
		}
		read := act.Path{Moves: []act.Move{{Actor: actor, Op: record.Select, Relation: u.Relation, Columns: columns}}}
		for _, life := range s.lifeOf(way.Reads) {
			t := Trial{Attempt: record.TryReadCopy, Op: record.Select, Way: way, Actor: actor, State: life.own}
			e := s.through(ctx, t, life.before.Then(read))
			e.Touches = slices.DeleteFunc(e.Touches, func(t Touch) bool {
				return t.Known || t.Side != Theirs || !slices.Contains(way.Reads, t.Subject) || t.OnlyKeys()
			})
			if len(e.Touches) > 0 {
				e.Rows = append(e.Rows, e.Touches[0].Row)
				found.add(e)
				break
			}
		}
	}
}

// lifeOf gives the ways in which the owner's rows of some subjects have been added, changed, put in each state that a trigger waits
// for, and deleted, with their triggers on.
func (s *Search) lifeOf(subjects []*Subject) []standing {
	lives := []standing{{}}
	for _, u := range subjects {
		if u.Row == nil || u.Relation.Platform {
			continue
		}
		add := func(statement string, st ...Setting) {
			path := act.Path{Rows: []*fixture.Row{u.Row}, Given: []string{s.World.SignIn(s.World.Owner, nil), statement}}
			lives = append(lives, standing{before: path, own: st})
		}
		for _, edit := range upTo(u.edits, 1) {
			add(u.Row.Update(edit))
		}
		add(u.Row.Delete())
		for _, column := range free(u.Table) {
			for _, constant := range upTo(s.book.Triggers(u.Relation).Compared(refs.Col(u.Relation, column.Name), refs.Const), maxEdits) {
				one := setting(u.Row, column.Name, fixture.As(column, constant.Name))
				add(u.Row.Update(one.Values), one)
			}
		}
	}
	return lives
}
