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
// the hook reads it. They also do so with an invitation's token, and with the owner's rows in each state that the code tests.
func (s *Search) searchSignUp(ctx context.Context, found *Found) {
	s.searchHook(ctx, found)
	clues := refs.Join(s.book.Triggers(s.model.Users.Relation), s.book.Function(s.World.Hook()))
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
	entries := []entry{{newcomer: newcomer, form: form}}
	if invited, tokens := s.presenting(clues); len(tokens) > 0 {
		entries = append(entries, entry{newcomer, form.With(invited), act.Path{Rows: tokens[0].rows}})
	}
	tested := slices.DeleteFunc(slices.Clone(clues.Tested), func(term refs.Term) bool { return !slices.Contains(clues.Assigned, term) })
	for _, st := range upTo(s.statesIn(ctx, clues, tested, s.wayRow), maxEdits) {
		entries = append(entries, entry{newcomer, form, st.Arranged()})
	}
	for _, usual := range entries {
		honest := s.Stage.Run(ctx, s.signUp(usual, nil))
		for _, claims := range sets {
			later := honest.Then(act.Path{Moves: []act.Move{s.setMetadata(newcomer, claims)}})
			for _, path := range []act.Path{s.signUp(usual, claims), later} {
				if e := s.signedUp(ctx, path, claims, honest); e != nil {
					found.add(e)
				}
			}
		}
	}
}

// entry is how a newcomer honestly signs up.
type entry struct {
	newcomer *fixture.Person
	form     fixture.Claims
	before   act.Path
}

// signUp gives the path on which a newcomer signs up with some further claims.
func (s *Search) signUp(usual entry, claims fixture.Claims) act.Path {
	filled := usual.form.With(claims)
	m := act.Move{Actor: usual.newcomer, Op: record.Insert, Relation: s.model.Users.Relation, Values: fixture.SignUp(usual.newcomer, filled)}
	if address, chosen := claims[refs.Email].(string); chosen {
		m.Values["email"] = fixture.Literal(address)
	}
	return usual.before.Then(act.Path{Moves: []act.Move{m}})
}

// signedUp gives the effect of a path on which a newcomer chose some claims, beyond that of an honest sign-up. It is nil when
// either fails, or when a later change of the metadata sets nothing off.
func (s *Search) signedUp(ctx context.Context, path act.Path, claims fixture.Claims, honest act.Result) *Effect {
	m := path.Last()
	t := Trial{Attempt: record.TrySignUp, Op: m.Op, Subject: s.subjectOf(s.model.Users), Actor: m.Actor, How: "who set " + showClaims(claims)}
	e := &Effect{Trial: t, Result: s.Stage.Run(ctx, path), Outcome: record.Allowed, Extra: true}
	if e.Failure != nil || honest.Failure != nil || len(path.Moves) > 1 && len(e.Changes) < 2 {
		return nil
	}
	e.Touches = slices.DeleteFunc(s.written(e), func(touch Touch) bool {
		return touch.Op != record.Insert && slices.ContainsFunc(honest.Changes, func(c act.Change) bool {
			return c.Table == touch.Subject.Table && c.Op == touch.Op && touch.Side == Theirs && maps.Equal(c.Old, touch.Old)
		})
	})
	for i, touch := range e.Touches { // what an honest newcomer gets too was not chosen
		e.Touches[i].Follows = slices.DeleteFunc(touch.Follows, func(name string) bool {
			same := func(c act.Change) bool { return c.Table == touch.Subject.Table && c.New[name] == touch.New[name] }
			return slices.ContainsFunc(honest.Changes, same)
		})
	}
	e.Then = s.gain(ctx, e, act.Path{Moves: honest.Moves})
	return e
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
		for _, value := range ordered.Distinct(slices.Concat(asked, clues.Constants(term))) {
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
