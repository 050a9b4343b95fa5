package search

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// The SQLSTATEs that say something of their own.
const (
	insufficientPrivilege = "42501"
	uniqueViolation       = "23505"
	foreignKeyViolation   = "23503"
	checkViolation        = "23514"
	ambiguousFunction     = "42725"
	policyRecursion       = "42P17"
	stackTooDeep          = "54001"
)

const lacksPrivilege = " lacks the privilege"

// precedence says which outcome speaks for a trial.
var precedence = []record.Outcome{record.Unknown, record.Denied, record.Errored, record.Allowed}

// Try sends a trial's paths until one has its effect, and undoes each.
func (s *Search) Try(ctx context.Context, t Trial) *Effect {
	best := &Effect{Trial: t, Outcome: record.Unknown, Result: act.Result{Detail: "there is nothing to try", Unready: true}}
	for i, path := range t.Paths {
		e := s.proven(t, path)
		if e != nil {
			return e
		}
		if e = s.Repeat(ctx, t, path); i == 0 || slices.Index(precedence, e.Outcome) > slices.Index(precedence, best.Outcome) {
			best = e
		}
		// An update that finds no row will find none for another column either.
		noRow := t.Op == record.Update && e.Failure == nil && e.Count == 0
		unreached := noRow && t.Subject != nil && !t.Subject.Relation.Platform
		if e.Allowed() || unreached {
			break
		}
	}
	return best
}

// proven gives the refusal of a path that the catalog alone shows, or nil.
func (s *Search) proven(t Trial, path act.Path) *Effect {
	m := path.Last()
	if s.options.Changing || t.Subject == nil || m.Role != "" || m.ToAuth() || s.Stage.MayChangeRole(m) {
		return nil
	}
	e := &Effect{Trial: t, Outcome: record.Denied, Result: act.Result{Path: path}, Role: s.RoleIn(t.Subject.Tenancy, t.Actor)}
	switch role := m.Actor.DatabaseRole(); {
	case !granted(m.Relation, m.Actor).Allows(m.Op):
		e.Detail = "role " + role + lacksPrivilege
	case m.Relation.RLS && len(t.Subject.Permissive(m.Op, role)) == 0:
		e.Detail = "no policy allows it"
	default:
		return nil
	}
	return e
}

// Repeat sends one path of a trial, whatever the catalog said. An error counts as a denial only when a control explains it.
func (s *Search) Repeat(ctx context.Context, t Trial, path act.Path) *Effect {
	if t.Way != nil {
		return s.through(ctx, t, path)
	}
	e := s.send(ctx, t, path)
	if clearing := s.clearing(e); clearing != "" {
		path.Given = append(slices.Clip(path.Given), clearing)
		e = s.send(ctx, t, path)
	}
	if e.Failure != nil && !e.Unready && s.Stage.Err() == nil {
		e = s.explain(ctx, e)
	}
	if e.Allowed() {
		e.Touches = s.tableTouches(ctx, e)
	}
	return e
}

// send says only what happened to a move on a table: an error is unknown.
func (s *Search) send(ctx context.Context, t Trial, path act.Path) *Effect {
	e := &Effect{Trial: t, Result: s.Stage.Run(ctx, path), Outcome: record.Unknown, Role: s.RoleIn(t.Subject.Tenancy, t.Actor)}
	switch {
	case e.Failure != nil:
	case len(e.Answer) > 0 && t.Op == record.Select || slices.ContainsFunc(e.Changes, e.meant):
		e.Outcome = record.Allowed
	case !e.Unsure:
		if e.Outcome = record.Denied; e.Count > 0 {
			e.Detail = "the statement ran, and did not have that effect"
		}
	}
	return e
}

// meant reports whether a change is the one that an effect's last move was sent for. A trigger may turn a delete into an update.
func (e *Effect) meant(c act.Change) bool {
	m := e.Last()
	if c.Table != e.Subject.Table || c.Op != m.Op && (m.Op != record.Delete || c.Op != record.Update) {
		return false
	}
	wanted := e.Chosen
	if m.Op == record.Update && len(wanted) == 0 {
		wanted = m.Values
	}
	for name, value := range wanted {
		if !stuck(c, name, value) {
			return false
		}
	}
	return true
}

// stuck reports whether a value that was sent is in the row afterwards, and no trigger has put another in its place.
func stuck(c act.Change, name string, value fixture.Value) bool {
	got, present := c.New[name]
	switch category := c.Table.Column(name).Type.Category; {
	case value.IsNull():
		return !present
	case value.SQL == "default" || strings.EqualFold(got, value.Text) || sameNumber(got, value.Text):
		return true
	case c.Op == record.Update && category == "S" && c.Table.LinkOn(name) == nil: // a trigger may tidy text
		return got != c.Old[name]
	case value.Text != "" && (strings.Contains("SEBN", category) || c.Table.Column(name).Type.Base == "uuid"):
		return false
	}
	return present && (got != c.Old[name] || c.Table.LinkOn(name) != nil)
}

func sameNumber(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y
}

// explain settles a move on a table that raised an error.
func (s *Search) explain(ctx context.Context, e *Effect) *Effect {
	code, insider := e.Code(), !e.Actor.Actor.Outsider()
	settled := func(outcome record.Outcome) *Effect { e.Outcome = outcome; return e }
	noGrant := code == insufficientPrivilege && e.Failure.Routine == "aclcheck_error"
	quietly := e.With(func(m *act.Move) { m.Quiet = true })
	switch {
	case noGrant && s.hasPrivileges(e) && (insider || s.invited(e)):
		return settled(record.Errored) // the privilege that is missing is on something that a policy, default or trigger uses
	case code == insufficientPrivilege:
		return settled(record.Denied)
	case code == "55000" && !e.Unsure && e.Failure.Routine == "CheckCmdReplicaIdentity":
		return settled(record.Errored) // a published table with no key takes no such write
	case code == policyRecursion, code == stackTooDeep && s.control(ctx, e).Code() != stackTooDeep:
		return settled(record.Errored)
	case !e.Unsure && s.control(ctx, e).Allowed():
		class := code[:2]
		broken := class == "42" && code != "42704" || class == "54"
		if !e.Raised() && (insider && class != "23" || broken) {
			return settled(record.Errored)
		}
		return settled(record.Denied)
	}
	// The control fails too, so it is left to what the policies alone say.
	bare := s.send(ctx, e.Trial, quietly)
	guards := func(t *catalog.Trigger) bool { return t.Before && slices.Contains(t.Events, e.Op) }
	guarded := slices.ContainsFunc(e.Subject.Relation.Triggers, guards)
	plainInsert := e.Op == record.Insert && e.Plain() && len(e.State) == 0
	switch {
	case bare.Outcome == record.Denied || bare.Code() == insufficientPrivilege:
		return settled(record.Denied)
	case bare.Raised() || e.Actor.Head == nil && strings.HasPrefix(bare.Code(), "22"): // a policy raises it, if others get past
		if owners := s.send(ctx, e.Trial, quietly.With(func(m *act.Move) { m.Actor = s.World.Owner })); owners.Detail != bare.Detail {
			return settled(record.Denied)
		}
	case bare.Allowed() && e.Unsure && !guarded:
		bare.Detail = "with triggers off, since " + e.Detail
		return bare
	case bare.Allowed() && code == foreignKeyViolation && e.Op == record.Delete:
		bare.Detail = "only a foreign key stopped it"
		return bare
	case bare.Allowed() && e.Raised() && !plainInsert:
		e.Detail = "a trigger refuses it to everybody: " + e.Detail
		return settled(record.Denied)
	case code == uniqueViolation && e.Subject.Row.Adopted:
		e.Detail = "the row that the project made is in the way: " + e.Detail
		return settled(record.Denied)
	case strings.HasPrefix(code, "42") && bare.Code() != code && insider:
		return settled(record.Errored)
	}
	return e
}

// control sends the same move with the claims of the row's own user, past row level security.
func (s *Search) control(ctx context.Context, e *Effect) *Effect {
	return s.send(ctx, e.Trial, e.With(func(m *act.Move) { m.Actor, m.Role = e.Subject.Row.Person.Head, act.Observer }))
}

// invited reports whether an effect is of a visitor's read, and a policy is written to let anybody read some rows.
func (s *Search) invited(e *Effect) bool {
	forAnybody := func(policy *catalog.Policy) bool {
		clues := s.book.Policy(policy)
		asks := slices.ContainsFunc(clues.Terms, func(t refs.Term) bool { return t.Kind != refs.Column })
		return policy.Using != "false" && len(clues.Calls)+len(clues.Reads) == 0 && !asks
	}
	return e.Actor.Head == nil && e.Op == record.Select && !e.Subject.Relation.Platform &&
		slices.ContainsFunc(e.Subject.Permissive(e.Op, catalog.Anon), forAnybody)
}

// hasPrivileges reports whether the actor's role has the privileges on the table itself that a move needs.
func (s *Search) hasPrivileges(e *Effect) bool {
	m := e.Last()
	grant := granted(m.Relation, m.Actor)
	columns := map[record.Op][]string{record.Insert: grant.Insert, record.Update: grant.Update}[m.Op]
	filters := m.Blind || len(m.Where.Only(grant.Select...)) == len(m.Where)
	return grant.Allows(m.Op) && len(m.Values.Only(columns...)) == len(m.Values) && filters
}

// clearing gives the statement that removes the world's own rows where they, and no rule of the project, stopped a move.
// A step has to succeed with the owner's rows in place, since those are what the next one is after.
func (s *Search) clearing(e *Effect) string {
	if e.Failure == nil || e.Raised() || e.Unready {
		return ""
	}
	m, t := e.Last(), e.Subject.Table
	points := e.Link != nil && e.Attempt != record.TryTie || e.Attempt == record.TryGiveAway
	var statements []string
	switch {
	case e.Code() == foreignKeyViolation && m.Op != record.Insert && e.Rows[len(e.Rows)-1].Table == t:
		for _, l := range t.Children {
			condition := e.Rows[len(e.Rows)-1].Reference(l).Condition(l.From.Relation)
			removable := e.Actor.Actor.Outsider() && e.Plain() || l.From.Membership == nil && !isTenant(l.From)
			if condition != "" && l.From != t && removable {
				statements = append(statements, fmt.Sprintf("delete from %s where %s", l.From.SQL, condition))
			}
		}
	case e.Code() == uniqueViolation && (e.Plain() || points):
		statements = s.rivals(e)
	}
	if len(statements) == 0 {
		return ""
	}
	return fixture.Quietly(statements...)
}

func isTenant(t *owners.Table) bool { return t.Tenancy != nil && t.Tenancy.Tenant.To == t }

// rivals removes the rows that hold a unique key which a move writes. A row that the project gives every user
// stays in a stranger's way, since it would be there in earnest.
func (s *Search) rivals(e *Effect) []string {
	m, u, t := e.Last(), e.Subject, e.Subject.Table
	written := u.draft.With(m.Values)
	if m.Op == record.Update {
		written = e.Rows[len(e.Rows)-1].Values.With(m.Values)
	}
	if u.Row.Adopted && t.Personal && (e.Actor != s.World.Owner || m.Op != record.Insert) {
		return nil
	}
	var statements []string
	for _, index := range t.Indexes {
		key := written.Only(index.Columns...)
		linked := u.Bucket != nil || slices.ContainsFunc(key.Names(), func(c string) bool { return t.LinkOn(c) != nil })
		fellow := t.Membership != nil && !t.Personal && len(key.Only(t.Membership.Member.Columns...)) == 0
		if !index.Unique || key.Condition(t.Relation) == "" || !linked || fellow {
			continue
		}
		statement := fmt.Sprintf("delete from %s where %s", t.SQL, key.Condition(t.Relation))
		if m.Op == record.Update {
			statement += " and not (" + m.Where.Condition(t.Relation) + ")"
		}
		statements = append(statements, statement)
	}
	return statements
}
