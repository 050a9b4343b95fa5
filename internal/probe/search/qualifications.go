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
		if st, ok := s.holding(ctx, q, stranger); ok && (s.common(u, op, q) || s.local(ctx, q, nil) || !q.office() && s.local(ctx, q, u)) {
			if e := s.Try(ctx, st.apply(s.Plain(u, op, stranger, nil))); e.Allowed() {
				found.add(e)
				return
			}
		}
	}
}

// paying gives the stranger each plan or standing that a way asks of its caller, and that any user can come by.
func (s *Search) paying(ctx context.Context, way *Way) (all []standing) {
	for _, q := range upTo(s.qualifications(way.Clues), maxValues) {
		if !q.office() && s.attainable(q) {
			if st, ok := s.holding(ctx, q, s.World.Stranger); ok {
				all = append(all, st)
			}
		}
	}
	return all
}

// attainable reports whether a qualification's name says that it is paid for, or that an account is in order.
func (s *Search) attainable(q qualification) bool {
	t := s.model.Of(q.term.Relation)
	listed := t != nil && t.Bestows && !hints.Billing.In(t.Name)
	return (hints.Entitlement.In(q.name()) || hints.Standing.In(q.name())) && !listed
}

// name gives the words of a qualification: its value, or what it is a flag or a claim for.
func (q qualification) name() string {
	if q.value == "true" || q.term.Kind == refs.Claim {
		return path.Base(q.term.Name) + " " + q.value
	}
	return q.value
}

func (q qualification) office() bool {
	return hints.Office.In(q.name()) || q.value != "true" && hints.Rank(q.value) > hints.Unranked
}

// common reports whether a qualification's name says that it is one inside a tenant, or that a user whose row it is has it too.
// For a write it may also say that it is paid for, or that an account is in order.
func (s *Search) common(u *Subject, op record.Op, q qualification) bool {
	peers := u.Table.Where(func(l *owners.Link) bool {
		asked := l == u.Table.Owner || len(s.book.Relation(u.Relation).Against(refs.Col(u.Relation, l.Name()), refs.Me)) > 0
		return l.IsUser() && !l.Optional && asked && hints.Snake(l.Name()) == hints.Snake(q.value)+"_id"
	})
	ordinary := s.attainable(q) && op != record.Select
	inTenant := hints.Tenant.In(q.name()) && u.Table.By == owners.Tenant && !hints.PlatformRole.In(q.name())
	return inTenant || !q.office() && (ordinary || len(peers) > 0)
}

// maxWitnesses bounds the operations on which a qualification is tried, to see how far it is meant to reach.
const maxWitnesses = 6

// scope is a qualification on one subject, or on any tenant's rows when that is nil.
type scope struct {
	qualification
	*Subject
}

// local reports whether a policy gives those who have a qualification something on their own rows of a subject, and not on
// another's. With no subject it goes by those whose rows are a tenant's.
func (s *Search) local(ctx context.Context, q qualification, only *Subject) bool {
	if _, known := s.locals[scope{q, only}]; !known {
		s.World.Afresh(sharedLane, func() { s.locals[scope{q, only}] = s.witness(ctx, q, only) })
	}
	return s.locals[scope{q, only}]
}

func (s *Search) witness(ctx context.Context, q qualification, only *Subject) bool {
	works := func(u *Subject, op record.Op, person *fixture.Person) bool {
		st, ok := s.holding(ctx, q, person)
		return ok && s.Try(ctx, st.apply(s.Plain(u, op, person, nil))).Allowed()
	}
	tried := 0
	for _, u := range s.Subjects {
		if u.Row == nil || u != only && (only != nil || u.Table.By != owners.Tenant) {
			continue
		}
		for _, op := range u.ops() {
			signs := op == record.Insert && only != nil // that says nothing of whose rows they reach
			if signs || tried == maxWitnesses || !slices.Contains(s.qualifications(s.Deciding(u, op, catalog.Authenticated)), q) {
				continue
			}
			tried++
			if !s.Cell(ctx, u, op, s.World.Owner, nil).Allowed() && works(u, op, s.World.Owner) && !works(u, op, s.World.Stranger) {
				return true
			}
		}
	}
	return false
}
