package search

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// searchSignUp has a newcomer sign up with metadata or an address of their choice, and then change the metadata, where a trigger or
// the hook reads it.
func (s *Search) searchSignUp(ctx context.Context, found *Found) {
	s.searchHook(ctx, found)
	users := s.subjectOf(s.model.Users)
	clues := refs.Join(s.book.Triggers(users.Relation), s.book.Function(s.World.Hook()))
	sets := s.metadata(ctx, clues)
	for _, address := range s.addresses(clues) {
		sets = append(sets, fixture.Claims{refs.Email: address})
	}
	if len(sets) == 0 {
		return
	}
	newcomer := s.World.Newcomer()
	form, err := s.World.SignUpForm(ctx, newcomer)
	s.Stage.Fatal(err)
	signUp := func(claims fixture.Claims) act.Path {
		filled := fixture.Claims{}
		maps.Copy(filled, form)
		maps.Copy(filled, claims)
		m := act.Move{Actor: newcomer, Op: record.Insert, Relation: users.Relation, Values: fixture.SignUp(newcomer, filled)}
		if address, chosen := claims[refs.Email].(string); chosen {
			m.Values["email"] = fixture.Literal(address)
		}
		return act.Path{Moves: []act.Move{m}}
	}
	honest := s.Stage.Run(ctx, signUp(nil))
	for _, claims := range sets {
		later := signUp(nil).Then(act.Path{Moves: []act.Move{s.setMetadata(newcomer, claims)}})
		for _, path := range []act.Path{signUp(claims), later} {
			t := Trial{Attempt: record.TrySignUp, Op: path.Last().Op, Subject: users, Actor: newcomer, How: "who set " + showClaims(claims)}
			e := &Effect{Trial: t, Result: s.Stage.Run(ctx, path), Outcome: record.Allowed, Extra: true}
			if e.Failure != nil || honest.Failure != nil || len(path.Moves) > 1 && len(e.Changes) < 2 {
				continue
			}
			e.Touches = s.written(e)
			for i, touch := range e.Touches { // what an honest newcomer gets too was not chosen
				e.Touches[i].Follows = slices.DeleteFunc(touch.Follows, func(name string) bool {
					same := func(c act.Change) bool { return c.Table == touch.Subject.Table && c.New[name] == touch.New[name] }
					return slices.ContainsFunc(honest.Changes, same)
				})
			}
			e.Then = s.gain(ctx, e, signUp(nil))
			found.add(e)
		}
	}
}

var wholeDocument = regexp.MustCompile(`(?i)_populate_record|\|\|[^;]*(raw_user_meta_data|user_metadata)|` +
	`(raw_user_meta_data|user_metadata)'?(\s*,\s*'\{\}'(::jsonb)?\))?\s*\|\|`)

// metadata lists what a user might put in theirs: for each key that some code reads, the values that it or a policy asks for.
// Where the code takes the document whole, the keys are the claims and the columns that policies trust.
func (s *Search) metadata(ctx context.Context, clues *refs.Clues) []fixture.Claims {
	sets, whole := s.claimSets(clues, refs.Term.Forgeable), s.says(&Way{Clues: clues}, wholeDocument)
	add := func(key, value string) {
		if len(sets) < maxStates*2 {
			sets = append(sets, fixture.Claims{refs.UserMetadata + "/" + key: value})
		}
	}
	asked := []string{"admin"} // what policies want of a token, into which a trigger or the hook may copy the metadata
	for _, term := range s.book.All().Terms {
		if term.Kind == refs.Claim && !term.Forgeable() && s.mintedClaim(term) {
			for _, value := range s.wished(s.book.All(), term) {
				if asked = ordered.Add(asked, value); whole {
					add(path.Base(term.Name), value)
				}
			}
		}
	}
	for _, term := range clues.Terms {
		for _, value := range asked {
			if term.Kind == refs.Param {
				add(path.Base(term.Key), value)
			} else if key, chosen := strings.CutPrefix(term.Name, refs.UserMetadata+"/"); chosen && term.Kind == refs.Claim {
				add(key, value)
			}
		}
	}
	for _, written := range clues.Writes {
		if u := s.subjectOf(s.model.Of(written)); whole && u != nil && u.theirs != nil {
			choices, _ := s.ownChoices(ctx, u, u.theirs)
			for _, chosen := range choices {
				add(chosen.Names()[0], chosen[chosen.Names()[0]].Text)
			}
		}
	}
	return sets
}
