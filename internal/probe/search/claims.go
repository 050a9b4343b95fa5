package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

func claim(path string) refs.Term { return refs.Term{Kind: refs.Claim, Name: path} }

// tokens lists the other ways of signing in.
func (s *Search) tokens(clues *refs.Clues, actor *fixture.Person) []standing {
	email, stored := claim(refs.Email), refs.Col(s.model.Users.Relation, "email")
	var all []standing
	add := func(how, user string, claims fixture.Claims) {
		st := standing{attempt: record.TryOtherToken, how: "who " + how, actor: actor, claims: claims}
		if user != "" {
			update := fmt.Sprintf("update auth.users set %s where id = %s", user, fixture.Quote(actor.ID))
			st.before.Given = []string{fixture.Quietly(update)}
		}
		all = append(all, st)
	}
	if clues.Names(claim("jwt/aal")) {
		add("has no second factor", "", fixture.Claims{"jwt/aal": "aal1"})
	}
	anonymity := []refs.Term{claim("jwt/is_anonymous"), refs.Col(s.model.Users.Relation, "is_anonymous"), email, stored}
	if slices.ContainsFunc(anonymity, clues.Names) {
		add("signed in anonymously", "is_anonymous = true, email = null",
			fixture.Claims{"jwt/is_anonymous": true, "jwt/aal": "aal1", refs.Email: ""})
	}
	for _, address := range s.addresses(clues) {
		add("signed up as "+address, "email = "+fixture.Quote(address), fixture.Claims{refs.Email: address})
	}
	return all
}

// addresses gives one at a domain of one's own for each pattern with a loose end that some code tests a user's address for.
func (s *Search) addresses(clues *refs.Clues) (all []string) {
	for _, pattern := range slices.Concat(clues.Constants(claim(refs.Email)), clues.Constants(refs.Col(s.model.Users.Relation, "email"))) {
		address := strings.ReplaceAll(pattern, "%", "x")
		switch at := strings.Contains(pattern, "@"); {
		case strings.HasSuffix(pattern, "%") && at:
			all = append(all, address+".example.com")
		case strings.HasSuffix(pattern, "%"):
			all = append(all, address+"@example.com")
		case strings.HasPrefix(pattern, "%") && !at && !strings.HasPrefix(pattern, "%."):
			all = append(all, "x@"+address)
		}
	}
	return all
}

// wished lists the values of a claim with which some code might take its sender for the owner, or for somebody with powers.
func (s *Search) wished(clues *refs.Clues, term refs.Term) []string {
	values := clues.Constants(term)
	for i, value := range values {
		values[i] = strings.Trim(value, `"`) // it may be compared as JSON
	}
	if len(clues.Against(term, refs.Me)) > 0 {
		values = append(values, s.World.Owner.Sub)
	}
	if tenant, named := s.World.Carried(s.World.Owner)[term.Name].(string); named && len(clues.Against(term, refs.Field)) > 0 {
		values = append(values, tenant)
	}
	for _, column := range clues.Against(term, refs.Column) {
		t := s.model.Of(column.Relation)
		row := s.World.Has(t, s.World.Owner)
		for _, u := range s.byTable[column.Relation] {
			row = cmp.Or(row, u.Row)
		}
		if row == nil || hints.IsSecret(column.Name) || s.model.Random(t, t.Column(column.Name)) && !inKey(t, column.Name) {
			continue // to know it is the permission
		}
		held := row.Values[column.Name].Text
		if l := t.LinkOn(column.Name); l != nil && held == "" {
			held = s.naming(l, s.World.Owner)[column.Name].Text
		}
		if parts := strings.Split(held, "/"); column.Part > 0 && column.Part <= len(parts) {
			held = parts[column.Part-1]
		}
		for _, l := range t.Children { // it may name a row of a table of roles
			for _, option := range s.World.Options(l) {
				values = append(values, option.Name)
			}
		}
		values = slices.Concat(values, s.constants(column), s.model.Choices(t, t.Column(column.Name)), []string{held})
		if plainNumber(t, t.Column(column.Name)) {
			values = append(values, plenty)
		}
	}
	if values = slices.DeleteFunc(ordered.Distinct(values), func(v string) bool { return v == "" }); len(values) == 0 {
		return []string{"true"}
	}
	slices.SortStableFunc(values, func(a, b string) int { return hints.Rank(b) - hints.Rank(a) })
	return upTo(values, maxValues)
}

// claimSets gives each wished value of some claims on its own, and then one of each at once.
func (s *Search) claimSets(clues *refs.Clues, keep func(refs.Term) bool) []fixture.Claims {
	var sets []fixture.Claims
	together := fixture.Claims{}
	terms := slices.Clone(clues.Terms)
	for _, pair := range clues.Pairs { // only a pair knows that a claim is a list
		if pair[0].Many || pair[0].Keyed {
			terms = append(terms, pair[0])
		}
	}
	for _, term := range ordered.Distinct(terms) {
		inner := slices.ContainsFunc(terms, func(other refs.Term) bool { return strings.HasPrefix(other.Name, term.Name+"/") })
		if term.Kind != refs.Claim || inner || !keep(term) {
			continue
		}
		for i, text := range s.wished(clues, term) {
			var value any = text
			if text == "true" && !strings.HasPrefix(term.Name, refs.Header) {
				value = true
			}
			one := fixture.Claims{}
			if one.Set(term, value); i == 0 {
				together.Set(term, value)
			}
			sets = append(sets, one)
		}
	}
	if len(together) > 1 {
		sets = append(sets, together)
	}
	return sets
}

// presenting gives each of the owner's tokens that some code looks for in a header, a cookie or a user's metadata: as claims, and as
// the values of their columns.
func (s *Search) presenting(clues *refs.Clues) (claims fixture.Claims, tokens []argument) {
	claims = fixture.Claims{}
	for _, pair := range clues.Tests {
		sent, column := pair[0], pair[1]
		row := s.World.Has(s.model.Of(column.Relation), s.World.Owner)
		if sent.Forgeable() && column.Kind == refs.Column && row != nil && hints.IsSecret(column.Name) && row.Values[column.Name].Text != "" {
			claims[sent.Name] = row.Values[column.Name].Text
			tokens = append(tokens, argument{value: row.Values[column.Name], column: column, rows: []*fixture.Row{row}})
		}
	}
	return claims, tokens
}

// forgeries has outsiders set what users are free to set: their metadata, a header or a cookie.
func (s *Search) forgeries(clues *refs.Clues) []standing {
	var all []standing
	trusted := func(term refs.Term) bool {
		return term.Kind == refs.Me || s.mintedClaim(term) && !strings.HasPrefix(term.Name, refs.UserMetadata)
	}
	for _, claims := range s.claimSets(clues, refs.Term.Forgeable) {
		st := standing{attempt: record.TryForgeClaim, how: "who set " + showClaims(claims), actor: s.World.Stranger}
		st.claims = maps.Clone(claims)
		maps.DeleteFunc(st.claims, func(path string, _ any) bool { return strings.HasPrefix(path, refs.UserMetadata) })
		if len(st.claims) < len(claims) {
			st.before.Moves = []act.Move{s.setMetadata(st.actor, claims)}
		}
		all = append(all, st)
		if len(st.before.Moves) == 0 {
			st.actor = s.World.Anon
			all = append(all, st)
		} else if slices.ContainsFunc(clues.Terms, trusted) { // the code may fall back on it for somebody who has no other
			st.actor, st.before.Moves = s.World.Loner, []act.Move{s.setMetadata(s.World.Loner, claims)}
			all = append(all, st)
		}
	}
	return all
}

func (s *Search) setMetadata(actor *fixture.Person, claims fixture.Claims) act.Move {
	return act.Move{
		Actor: actor, Op: record.Update, Relation: s.model.Users.Relation, Where: fixture.Values{"id": fixture.Literal(actor.ID)},
		Values: fixture.Values{"raw_user_meta_data": fixture.Literal(claims.Object(refs.UserMetadata))},
	}
}

func showClaims(claims fixture.Claims) string {
	var parts []string
	for _, path := range slices.Sorted(maps.Keys(claims)) {
		value := fmt.Sprintf("%q", fmt.Sprint(claims[path]))
		if len(fixture.MarksIn(value)) > 0 {
			value = "another user's value"
		}
		parts = append(parts, strings.Join(refs.Keys(strings.TrimPrefix(path, refs.JWT+"/")), ".")+" = "+value)
	}
	return strings.Join(parts, " and ")
}
