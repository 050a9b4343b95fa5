package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// searchTriggers has the stranger write a row of their own that matches the owner's rows wherever a security definer trigger
// compares the two. They add it, change their row to it and from it, and delete it, with the owner's rows in each state.
func (s *Search) searchTriggers(ctx context.Context, found *Found, u *Subject) {
	clues, stranger := s.book.Triggers(u.Relation), s.World.Stranger
	definer := slices.ContainsFunc(clues.Calls, func(f *catalog.Function) bool { return f.Definer })
	if u.theirs == nil || u.theirDraft == nil || u.Relation.Platform || !u.Owned() || !definer || len(clues.Reads) == 0 {
		return
	}
	match := s.matching(u, clues)
	tested := slices.DeleteFunc(slices.Clone(clues.Tested), func(term refs.Term) bool {
		return term.Relation == u.Relation && match[term.Name].SQL != "" || len(s.constantsOf(clues, term)) == 0
	})
	for _, st := range append([]State{nil}, upTo(s.statesIn(ctx, clues, tested, s.wayRow), maxEdits)...) {
		values := match.With(st.on(u.Row))
		if len(st.on(u.Row)) == 0 { // a link alone is tried as any other is
			values = values.Without(owners.Columns(u.Table.Links)...)
		}
		trials := []Trial{s.addOwn(ctx, u, record.TrySetOff, values), s.insert(u, stranger, nil).sending(values)}
		if edit := firstOf(u.edits).With(values); len(edit) > 0 {
			trials = append(trials, s.change(u, u.theirs, record.TrySetOff, stranger, edit))
		}
		if own := (State{{Row: u.theirs, Values: values}}); len(match.Only(values.Names()...)) > 0 {
			was := u.theirs.Values.Only(values.Names()...).Sent()
			trials = append(trials, s.change(u, u.theirs, record.TrySetOff, stranger, was).after(own.Arranged()),
				s.remove(u, u.theirs, record.TrySetOff, stranger).after(own.Arranged()))
		}
		for _, t := range trials {
			if e := s.setOff(ctx, t.after(st.Arranged()), match.Marks()); e != nil {
				found.add(e)
				return
			}
		}
	}
}

// unearned takes away the stranger's rows that a trigger which goes by a chosen value would give them, so that it has one to add.
func (s *Search) unearned(u *Subject, chosen fixture.Values) act.Path {
	var path act.Path
	clues := s.book.Triggers(u.Relation)
	if names := chosen.Names(); len(names) != 1 || !slices.Contains(clues.Tested, refs.Col(u.Relation, names[0])) {
		return path
	}
	for _, relation := range clues.Writes {
		t := s.model.Of(relation)
		row := s.World.Has(t, s.World.Stranger)
		if row != nil && t != u.Table && t.By == owners.User && !t.Personal && len(t.Children) == 0 {
			path = path.Then(act.Path{Rows: []*fixture.Row{row}, Given: []string{removing(row)}})
		}
	}
	return path
}

// constantsOf gives the values that some code tests a column for.
func (s *Search) constantsOf(clues *refs.Clues, term refs.Term) []string {
	if term.Relation.Column(term.Name).Type.Category == "B" {
		return []string{"true"}
	}
	return clues.Constants(term)
}

// sending gives a write that has some further values.
func (t Trial) sending(values fixture.Values) Trial {
	t.Paths = slices.Clone(t.Paths)
	for i, path := range t.Paths {
		t.Paths[i] = path.With(func(m *act.Move) { m.Values = m.Values.With(values) })
	}
	return t
}

// matching gives, for each column of a subject that some code looks other rows up by, the value that finds the owner's.
// A secret is left out, since to know it is the permission.
func (s *Search) matching(u *Subject, clues *refs.Clues) fixture.Values {
	match := fixture.Values{}
	for _, column := range u.Table.Columns {
		l := u.Table.LinkOn(column.Name)
		keyed := slices.ContainsFunc(u.Table.ForeignKeys, func(k *catalog.ForeignKey) bool { return slices.Contains(k.Columns, column.Name) })
		if column.Generated || keyed || l != nil && (l.IsUser() || l == u.Table.Owner) {
			continue
		}
		term := refs.Col(u.Relation, column.Name)
		others := clues.Compared(term, refs.Column)
		if slices.Contains(clues.Tested, term) && slices.Contains(clues.Reads, u.Relation) && len(s.constantsOf(clues, term)) == 0 {
			others = append(others, term)
		}
		for _, other := range others {
			for _, holder := range s.byTable[other.Relation] {
				usable := holder.Row != nil && holder.Owned() && !inKey(u.Table, column.Name) && !hints.IsSecret(other.Name)
				if usable && match[column.Name].SQL == "" && holder.Row.Values[other.Name].SQL != "" && !holder.Row.Values[other.Name].IsNull() {
					match[column.Name] = holder.Row.Values[other.Name]
				}
			}
		}
	}
	return match
}

// setOff gives the effect of a write if its triggers wrote a row of the owner's, or showed the stranger one, whatever became of
// the write itself. Some marks are known to the stranger already.
func (s *Search) setOff(ctx context.Context, t Trial, known []string) *Effect {
	if len(t.Paths) == 0 || s.proven(t, t.Paths[0]) != nil {
		return nil
	}
	t.Attempt = record.TrySetOff
	e := &Effect{Trial: t, Result: s.Stage.Run(ctx, t.Paths[0]), Outcome: record.Allowed}
	e.Touches = s.written(e)
	direct := e.Touch(func(t Touch) bool { return t.Side == Theirs && !t.Indirect }) // the table itself is open then
	e.Touches = slices.DeleteFunc(append(e.Touches, s.shown(ctx, e, s.Subjects)...), func(t Touch) bool {
		return t.Side != Theirs || t.Op == record.Insert || t.Known || t.Op == record.Select && (t.OnlyKeys() || slices.Contains(known, t.Mark))
	})
	if direct != nil || len(e.Touches) == 0 {
		return nil
	}
	for _, t := range e.Touches {
		e.Rows = append(slices.Clip(e.Rows), t.Row)
	}
	return e
}
