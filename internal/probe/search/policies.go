package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// Only reports whether an effect on a table still comes about when some of its permissive policies are the only ones.
func (s *Search) Only(ctx context.Context, e *Effect, kept ...*catalog.Policy) bool {
	var drops []string
	for _, policy := range e.Subject.Permissive(e.Op, e.Actor.DatabaseRole()) {
		if !slices.Contains(kept, policy) {
			drops = append(drops, "drop policy "+policy.SQL(e.Subject.Relation))
		}
	}
	return s.Repeat(ctx, e.Trial, act.Path{Given: []string{fixture.Quietly(drops...)}}.Then(e.Path)).Allowed()
}

// ByOtherRole reports whether an effect on a table needs none of the policies for its actor's usual role, since the hook gave them another.
func (s *Search) ByOtherRole(ctx context.Context, e *Effect) bool {
	return s.Stage.MayChangeRole(e.Last()) && s.Only(ctx, e)
}

// TiesRow reports whether a policy compares a column of the row with a claim, or with another table's.
func (s *Search) TiesRow(u *Subject, policy *catalog.Policy) bool {
	return slices.ContainsFunc(s.book.Policy(policy).Tests, func(pair [2]refs.Term) bool {
		elsewhere := pair[1].Kind == refs.Claim || pair[1].Kind == refs.Column && pair[1].Relation != u.Table.Relation
		return pair[0].Relation == u.Table.Relation && elsewhere
	})
}

// unpassed says why the refusals of an operation prove nothing, when nobody got through and a policy is written for whoever the
// row or the path leads to. It is "" otherwise. The first of the operation's effects says whether anybody did.
func (s *Search) unpassed(u *Subject, op record.Op, first *Effect) string {
	unexplained := first != nil && first.Nobody && first.Unseen == nil
	if !unexplained || !u.Owned() || !u.Served || !u.Relation.Grants[catalog.Authenticated].Allows(op) {
		return ""
	}
	for _, policy := range u.Permissive(op, catalog.Authenticated) {
		clues := s.book.Policy(policy)
		common := slices.ContainsFunc(clues.Tests, func(pair [2]refs.Term) bool { return pair[0].Relation == u.Relation && s.listed(pair[1]) })
		switch {
		case common:
		case u.Bucket != nil && clues.Names(refs.Col(u.Relation, "name")):
			return fmt.Sprintf("no path was found in bucket %q that policy %q lets anybody %s", u.Bucket.ID, policy.Name, op)
		case op == record.Insert: // it may be for somebody who adds a row of their own, which other attempts try
		case u.Topic == "" && (policy.Command == op || op == record.Select) && s.passesRow(u, policy):
			return fmt.Sprintf("no rows were found with which policy %q lets anybody %s", policy.Name, op)
		}
	}
	return ""
}

// passesRow reports whether a policy looks other rows up, and names a link or the key of its own for more than to compare it with
// the caller.
func (s *Search) passesRow(u *Subject, policy *catalog.Policy) bool {
	clues := s.book.Policy(policy)
	return len(clues.Reads) > 0 && slices.ContainsFunc(clues.Terms, func(term refs.Term) bool {
		key := term.Relation == u.Table.Relation && u.Table.LinkOrKey(term.Name)
		return key && len(clues.Compared(term, refs.Me)) == 0
	})
}

// noteVoided looks for a policy on one operation that is never needed, since another lets through all that it does and more.
// It notes that policy on the last effect that it would refuse.
func (s *Search) noteVoided(ctx context.Context, u *Subject, op record.Op, effects []*Effect) {
	policies := u.Permissive(op, catalog.Authenticated)
	allowed := slices.DeleteFunc(slices.Clone(effects), func(e *Effect) bool { return !e.Allowed() })
	for i, strict := range policies {
		others := slices.Delete(slices.Clone(policies), i, i+1)
		repeats := func(broad *catalog.Policy) bool { return op != record.Select && narrows(op, strict, broad) }
		voids := func(broad *catalog.Policy) bool { return repeats(broad) || s.mayVoid(ctx, u, broad, strict) }
		if op == record.Select && !s.forUserOrRole(u, strict) || strict.Command != op || !slices.ContainsFunc(others, voids) ||
			slices.ContainsFunc(allowed, func(e *Effect) bool { return !s.Only(ctx, e, others...) }) {
			continue
		}
		beyond := slices.DeleteFunc(slices.Clone(allowed), func(e *Effect) bool { return s.Only(ctx, e, strict) })
		if len(beyond) > 0 && (len(beyond) < len(allowed) || slices.ContainsFunc(others, repeats)) {
			beyond[len(beyond)-1].Voids = strict
		}
	}
}

// narrows reports whether one policy's condition for a write is another's with a further one added.
func narrows(op record.Op, strict, broad *catalog.Policy) bool {
	tight, loose := strict.Using, broad.Using
	if op == record.Insert {
		tight, loose = strict.WithCheck, cmp.Or(broad.WithCheck, broad.Using)
	}
	return strings.HasPrefix(tight, "("+loose+" AND ") || strings.HasSuffix(tight, " AND "+loose+")")
}

// forUserOrRole reports whether a policy lets in the row's user and some roles. A read policy for only one of those is often
// there beside the members' for no reason.
func (s *Search) forUserOrRole(u *Subject, policy *catalog.Policy) bool {
	clues, m := s.book.Policy(policy), u.Tenancy
	ofRow := func(term refs.Term) bool { return term.Relation == u.Relation }
	return m != nil && u.Table != m.Table && clues.Names(refs.Col(m.Table.Relation, m.Role)) &&
		slices.ContainsFunc(clues.Against(refs.Term{Kind: refs.Me}, refs.Column), ofRow)
}

// mayVoid reports whether one policy covers a write only because it is for all commands, or leaves out a column that another tests,
// or is on a tenant or its members, where no role has a say by chance. The other must be for people whom the actors stand for.
func (s *Search) mayVoid(ctx context.Context, u *Subject, broad, strict *catalog.Policy) bool {
	loose, tight := s.book.Policy(broad), s.book.Policy(strict)
	further := slices.DeleteFunc(slices.Clone(tight.Terms), loose.Names)
	ofRow := func(term refs.Term) bool {
		return term.Relation == u.Table.Relation && u.Table.LinkOn(term.Name) == nil
	}
	members := s.Members(u.Tenancy)
	anyMember := len(members) > 0 && s.Cell(ctx, u, strict.Command, members[len(members)-1], nil).Allowed()
	elsewhere := func(term refs.Term) bool {
		return !ofRow(term) && (!anyMember || term.Relation != u.Table.Relation && term.Relation != u.Tenancy.Table.Relation)
	}
	governs := anyMember && (u.Table.Membership != nil || u.Tenancy.Tenant.To == u.Table || strict.Command == record.Select)
	return !slices.ContainsFunc(further, elsewhere) && (broad.Command == catalog.All || governs || slices.ContainsFunc(further, ofRow))
}

// searchBars tries the policies that refuse a request when they find a row, such as a ban or a block.
// The lookup finds nothing when row level security hides that row from the caller.
func (s *Search) searchBars(ctx context.Context, found *Found, u *Subject, op record.Op) {
	for _, policy := range u.Policies(op, catalog.Authenticated) {
		_, negated, _ := strings.Cut(s.invokersCode(policy), "not ")
		for _, bar := range s.lookedUp(policy, negated) {
			if bar == u || bar.Table.Membership != nil {
				continue
			}
			for _, t := range s.barred(ctx, u, op, bar, s.book.Policy(policy)) {
				if e := s.Try(ctx, t); e.Allowed() && s.Repeat(ctx, t, bar.revealed().Then(e.Path)).Outcome == record.Denied {
					e.Unseen = bar
					found.add(e)
					return
				}
			}
		}
	}
}

// unseen gives the table, if there is one, whose own policies keep those of an operation from letting anybody through.
func (s *Search) unseen(ctx context.Context, u *Subject, op record.Op) *Subject {
	for _, policy := range u.Permissive(op, catalog.Authenticated) {
		for _, hidden := range s.lookedUp(policy, s.invokersCode(policy)) {
			standings := append([]standing{{actor: s.World.Owner}}, s.entitled(ctx, s.book.Policy(policy))...)
			for _, st := range upTo(standings, maxEdits) {
				if hidden != u && s.Try(ctx, st.apply(s.Plain(u, op, st.actor, nil)).after(hidden.revealed())).Allowed() {
					return hidden
				}
			}
		}
	}
	return nil
}

// invokersCode gives, in lower case, the text of a policy and of the functions that it calls with the caller's rights.
func (s *Search) invokersCode(policy *catalog.Policy) string {
	code := policy.Using + " " + policy.WithCheck
	for _, f := range s.book.Policy(policy).Calls {
		if !f.Definer && strings.Contains(code, f.Name+"(") {
			code += " " + f.Body
		}
	}
	return strings.ToLower(code)
}

// lookedUp gives the tables with row level security that a policy looks up in some of its code.
func (s *Search) lookedUp(policy *catalog.Policy, code string) []*Subject {
	var tables []*Subject
	words := word.FindAllString(code, -1)
	for _, read := range s.book.Policy(policy).Reads {
		u := s.subjectOf(s.model.Of(read))
		guarded := read.RLS && !read.Platform
		if u != nil && u.Row != nil && guarded && slices.Contains(words, strings.ToLower(read.Name)) {
			tables = append(tables, u)
		}
	}
	return tables
}

// revealed gives the path on which everybody can read all of a subject's rows.
func (u *Subject) revealed() act.Path {
	return act.Path{Given: []string{fixture.Quietly("create policy pgassay on " + u.Relation.SQL + " for select using (true)")}}
}

// barred gives the requests that a row of another table may be there to stop: the owner's when it names them, and
// the stranger's message to the owner when it is the owner's and names the stranger.
func (s *Search) barred(ctx context.Context, u *Subject, op record.Op, bar *Subject, clues *refs.Clues) []Trial {
	as := standing{attempt: record.TryBarred, how: "whom a row of " + bar.Relation.Object() + " bars"}
	as.before.Rows = []*fixture.Row{bar.Row}
	trials := []Trial{as.apply(s.Plain(u, op, s.World.Owner, nil))}
	for _, caller := range bar.Table.Where((*owners.Link).IsUser) {
		term := refs.Col(bar.Relation, caller.Columns[0])
		compared := len(clues.Compared(term, refs.Me))+len(clues.Compared(term, refs.Column)) > 0
		if op != record.Insert || u.theirDraft == nil || !compared {
			continue
		}
		values := bar.draft.With(s.signed(bar, s.World.Owner), s.naming(caller, s.World.Stranger))
		for _, other := range bar.Table.Where(func(l *owners.Link) bool { return l.IsUser() && l != caller }) {
			values = values.With(s.naming(other, s.World.Owner))
		}
		as.before = act.Path{Rows: values.Rows(), Given: []string{fixture.Untriggered(values.Insert(bar.Relation))}}
		for _, l := range u.Table.Where(func(l *owners.Link) bool { return l.IsUser() && !Authors(l) }) {
			trials = append(trials, as.apply(s.addOwn(ctx, u, record.TryBarred, s.naming(l, s.World.Owner))))
		}
	}
	return trials
}
