package search

import (
	"context"
	"path"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// qualification is a value of the caller's own row or token that some policy asks for, such as a plan or a role.
type qualification struct {
	term  refs.Term
	value string
}

// qualifications lists those that some code asks of its caller.
func (s *Search) qualifications(clues *refs.Clues) (all []qualification) {
	for _, term := range clues.Terms {
		values, t := clues.Constants(term), s.model.Of(term.Relation)
		if term.Kind == refs.Column && t != nil && t.Column(term.Name).Type.Category == "B" {
			values = []string{"true"}
		}
		describes := term.Kind == refs.Column && t != nil && !t.Platform && t.LinkOn(term.Name) == nil &&
			slices.Contains(clues.Reads, t.Relation) && (t.Personal || t.Bestows || t.By == owners.User && hints.Billing.In(t.Name))
		for _, value := range values {
			if describes || s.mintedClaim(term) && !term.Forgeable() {
				all = append(all, qualification{term, value})
			}
		}
	}
	return all
}

// holding gives the standing of a person who has a qualification. It reports false when they cannot be given it.
func (s *Search) holding(ctx context.Context, q qualification, person *fixture.Person) (standing, bool) {
	st := standing{attempt: record.TryAsQualified, actor: person}
	if q.term.Kind == refs.Claim {
		st.claims = fixture.Claims{q.term.Name: q.value}
		st.how = "whose token has " + showClaims(st.claims)
		return st, true
	}
	row := s.World.Has(s.model.Of(q.term.Relation), person)
	if row == nil {
		return st, false
	}
	one, ok := s.possible(ctx, setting(row, q.term.Name, fixture.As(row.Table.Column(q.term.Name), q.value)))
	st.own, st.how = State{one}, "who has "+State{one}.String()
	return st, ok
}

// searchQualified tries an operation with each qualification that need be no power over other users.
func (s *Search) searchQualified(ctx context.Context, found *Found, u *Subject, op record.Op) {
	stranger := s.World.Stranger
	if !u.Owned() || u.Table.Bestows && op == record.Select || s.Cell(ctx, u, op, stranger, nil).Outcome != record.Denied {
		return
	}
	for _, q := range upTo(s.qualifications(s.Deciding(u, op, stranger.DatabaseRole())), maxValues) {
		if st, ok := s.holding(ctx, q, stranger); ok && (s.common(u, op, q) || s.local(ctx, q)) {
			if e := s.Try(ctx, st.apply(s.Plain(u, op, stranger, nil))); e.Allowed() {
				found.add(e)
				return
			}
		}
	}
}

// common reports whether a qualification's name says that it is one inside a tenant, or that a user whom the row names has it
// too. For a write it may also say that it is paid for, or that an account is in order.
func (s *Search) common(u *Subject, op record.Op, q qualification) bool {
	name := path.Base(q.term.Name) + " " + q.value
	peers := u.Table.Where(func(l *owners.Link) bool { return l.IsUser() && hints.Snake(l.Name()) == hints.Snake(q.value)+"_id" })
	t := s.model.Of(q.term.Relation)
	office := hints.Office.In(name) || t != nil && t.Bestows && !hints.Billing.In(t.Name)
	ordinary := (hints.Entitlement.In(name) || hints.Standing.In(name)) && !office && op != record.Select
	inTenant := hints.Tenant.In(name) && u.Table.By == owners.Tenant
	return !hints.PlatformRole.In(name) && (ordinary || inTenant || len(peers) > 0 && hints.Rank(q.value) < hints.High)
}

// maxWitnesses bounds the operations on which a qualification is tried, to see how far it is meant to reach.
const maxWitnesses = 6

// local reports whether some policy gives those who have a qualification something on their own rows and not on another's.
func (s *Search) local(ctx context.Context, q qualification) (local bool) {
	if local, known := s.locals[q]; known {
		return local
	}
	defer func() { s.locals[q] = local }()
	works := func(u *Subject, op record.Op, person *fixture.Person) bool {
		st, ok := s.holding(ctx, q, person)
		return ok && s.Try(ctx, st.apply(s.Plain(u, op, person, nil))).Allowed()
	}
	tried := 0
	for _, u := range s.Subjects {
		for _, op := range u.ops() {
			asks := slices.Contains(s.Deciding(u, op, catalog.Authenticated).Constants(q.term), q.value) ||
				q.value == "true" && s.Deciding(u, op, catalog.Authenticated).Names(q.term)
			if u.Row == nil || !u.Owned() || u.Table.Bestows || !asks || tried == maxWitnesses || s.Cell(ctx, u, op, s.World.Owner, nil).Allowed() {
				continue
			}
			// Those who have it commonly sign what they add, which says nothing of whose rows they reach.
			if tried++; (op != record.Insert || u.Table.By == owners.Tenant) && works(u, op, s.World.Owner) && !works(u, op, s.World.Stranger) {
				return true
			}
		}
	}
	return false
}
