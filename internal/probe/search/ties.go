package search

import (
	"context"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// ties has the stranger name the owner in one link of a row, and themselves in the others, as in a message or a friendship.
// They add such a row, or rewrite one of their own, or one that somebody else addressed to them.
func (s *Search) ties(ctx context.Context, u *Subject, l *owners.Link, tested []fixture.Values) []Trial {
	t, stranger := u.Table, s.World.Stranger
	named, held := s.naming(l, s.World.Owner), fixture.Values{}
	for _, other := range t.Where(func(other *owners.Link) bool { return other != l && other.IsUser() }) {
		held = held.With(s.naming(other, stranger))
	}
	attempt := record.TryTie
	if Authors(l) && t.Membership == nil {
		attempt = record.TryImpersonate
	}
	var trials []Trial
	variants := []fixture.Values{{}}
	if len(s.dependents(t.Relation)) > 0 && len(held) > 0 && !t.Personal {
		variants = append(variants, tested...)
	}
	for _, column := range free(t) { // a trigger may move that amount between the two
		if column.Type.Category == "N" && len(held) > 0 && s.book.Triggers(t.Relation).Names(refs.Col(t.Relation, column.Name)) {
			variants = append(variants, fixture.Values{column.Name: fixture.Literal(Negative)})
		}
	}
	outright := s.Cell(ctx, u, record.Insert, stranger, nil)
	for _, values := range variants {
		if u.theirDraft != nil && (l != t.Owner || !outright.Allowed()) {
			add := s.addOwn(ctx, u, attempt, held.With(named, values))
			add.Chosen = named.With(values)
			trials = append(trials, add)
		}
		if attempt == record.TryImpersonate && l != t.Owner && len(values) == 0 {
			trials = append(trials, s.change(u, u.theirs, attempt, stranger, named))
		}
		if len(s.dependents(t.Relation)) == 0 || len(held) == 0 {
			continue
		}
		received := State{{Row: u.theirs, Values: held.With(s.naming(l, s.World.Loner))}}
		addressed := *u.theirs // as it is found once it is in that state
		addressed.Key = u.theirs.Key.With(received[0].Values.Only(u.theirs.Key.Names()...))
		rewrite := s.change(u, &addressed, record.TryTie, stranger, named.With(values))
		if t.Personal {
			rewrite = s.change(u, u.theirs, record.TryTie, stranger, named)
		} else {
			rewrite.Paths[0].Rows = nil
			rewrite = rewrite.after(received.Arranged().Then(act.Path{Rows: []*fixture.Row{u.theirs}}))
		}
		trials = append(trials, rewrite)
	}
	for i := range trials {
		trials[i].Link = l
	}
	return trials
}

// rewrites has the stranger change a row that the owner addressed to them, where an update policy lets them in as that:
// its text, if the owner wrote it or lists them as a reader, and whose it is, if only the owner may delete it.
func (s *Search) rewrites(u *Subject, addressee *owners.Link) []Trial {
	t, stranger := u.Table, s.World.Stranger
	asks := func(op record.Op, l *owners.Link) bool {
		return s.Deciding(u, op, stranger.DatabaseRole()).Names(refs.Col(t.Relation, l.Columns[0]))
	}
	between := s.naming(addressee, stranger)
	if !asks(record.Update, addressee) || t.Tenancy != nil || len(u.Row.Key.Only(between.Names()...)) > 0 {
		return nil
	}
	var trials []Trial
	for _, l := range t.Where(func(l *owners.Link) bool { return l != addressee && l.IsUser() && !l.Many }) {
		received := State{{Row: u.Row, Values: between.With(s.naming(l, s.World.Owner))}}
		change := func(values fixture.Values) {
			trials = append(trials, s.change(u, u.Row, record.TryRewrite, stranger, values).after(received.Arranged()))
		}
		named := hints.Speaker.In(l.Name()) || hints.Writer.In(l.Name())
		wrote := named || (asks(record.Insert, l) || hints.Author.In(l.Name())) && !asks(record.Update, l)
		reader := hints.ReadingRole.In(addressee.Name()) && l == t.Owner
		if words := u.Words(); (wrote || reader) && len(words) > 0 {
			change(fixture.Values{words[0]: fixture.Literal(s.World.Mark())})
		}
		if l == t.Owner && asks(record.Update, l) && asks(record.Delete, l) && !asks(record.Delete, addressee) {
			change(s.naming(l, stranger))
		}
	}
	return trials
}
