package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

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
