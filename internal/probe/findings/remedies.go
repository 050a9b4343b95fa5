package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

// candidates lists what might close the leaks of one cause, the least first. There is none where the fix takes a decision.
func (j *Judge) candidates(group []Finding) [][]string {
	e := group[0].effect
	onlyAnon := !slices.ContainsFunc(group, func(f Finding) bool { return f.Actor != record.Anon })
	switch {
	case e.Way != nil && e.Way.Function != nil:
		revoke := "revoke execute on function " + e.Way.Function.Signature + " from public, anon"
		if _, server := j.void(e); server {
			return [][]string{{revoke + ", authenticated"}}
		} else if onlyAnon && !j.takesToken(e.Way) {
			return [][]string{{revoke}}
		}
		if e.Way.Helper || j.takesToken(e.Way) || j.calledByOthers(e.Way.Function) {
			return nil
		}
		return [][]string{{"alter function " + e.Way.Function.Signature + " security invoker"}}
	case e.Way != nil && (e.Way.View.IsTable() || e.Attested != ""):
		return nil
	case e.Way != nil:
		view := e.Way.View.SQL
		return [][]string{
			{"revoke insert, update, delete on " + view + " from anon, authenticated"},
			{"alter view " + view + " set (security_invoker = true)"},
		}
	case e.Last().ToAuth():
		return nil
	case !e.Subject.Relation.RLS:
		return j.enabling(e.Subject)
	case len(e.Chosen) == 1 && e.Link == nil && (e.Attempt == record.TryChangeOwn || e.Attempt == record.TryAddOwn):
		return j.withholding(group)
	}
	return j.narrowing(group)
}

// takesToken reports whether a function looks a row up by something that visitors may be meant to present.
func (j *Judge) takesToken(way *search.Way) bool {
	return slices.ContainsFunc(way.Function.Args, func(arg *catalog.Arg) bool {
		return hints.IsSecret(arg.Name) || hints.Handle.In(arg.Name) && arg.Default == ""
	})
}

// calledByOthers reports whether other code calls a function, and may count on its rights.
func (j *Judge) calledByOthers(f *catalog.Function) bool {
	book := j.Search.World.Model.Book
	return slices.ContainsFunc(book.Catalog.Functions, func(other *catalog.Function) bool {
		return other != f && !other.Definer && strings.Contains(other.Body, f.Name+"(")
	})
}

// enabling turns row level security on, with policies that keep a table's rows for those whose they are.
func (j *Judge) enabling(u *search.Subject) [][]string {
	t := u.Table
	enable := "alter table " + u.Relation.SQL + " enable row level security"
	policy := func(name, rest string) string {
		return fmt.Sprintf("create policy %s on %s\n  %s", pgx.Identifier{name}.Sanitize(), t.SQL, rest)
	}
	sharing := func(c *catalog.Column) bool { return hints.Shared.Only(c.Name) }
	shown := hints.Offer.In(t.Name) && !t.Personal || slices.ContainsFunc(t.Columns, sharing)
	twoParties := len(t.Where((*owners.Link).IsUser)) > 1 && t.Tenancy == nil
	switch own := j.belongs(t, 0); {
	case u.Relation.Parent != nil || len(t.Policies) > 0:
		return [][]string{{enable}}
	case t.By == owners.Nobody: // who should write it, the schema does not say
		return nil
	case own == "", shown, twoParties, t.Owner != nil && len(j.intent.Shows(j.parent(t))) > 0 && !t.Owner.IsUser():
		return nil
	default:
		return [][]string{{enable, policy("own rows", "for all to authenticated using ("+own+")")}}
	}
}

func (j *Judge) parent(t *owners.Table) *search.Subject {
	if t.Owner.To == nil {
		return nil
	}
	if subjects := j.Search.Of(t.Owner.To.Relation); len(subjects) > 0 {
		return subjects[0]
	}
	return nil
}

// maxParents bounds a walk from a table up to its user or tenant.
const maxParents = 4

// belongs gives the condition that a row of a table is the caller's, or their tenant's. It is empty when there is no plain one.
func (j *Judge) belongs(t *owners.Table, depth int) string {
	l, m := t.Owner, t.Tenancy
	members := func(column string) string {
		return among(column, m.Table, m.Tenant.Columns[0], Naming(m.Member))
	}
	switch {
	case !j.undisputed(t):
		return ""
	case m != nil && m.Tenant.To != nil && m.Tenant.To.By == owners.User: // its user has a say too, and may be no member
		return ""
	case l == nil && t.By == owners.Tenant && m != nil && m.Tenant.To == t:
		return members(t.Column(m.Tenant.ToColumns[0]).SQL)
	case l == nil, len(l.Columns) > 1, l.To == nil, depth > maxParents, t.Membership != nil && !t.Personal:
		return ""
	case l.IsUser():
		return Naming(l)
	case m != nil && l.To == m.Tenant.To && j.undisputed(l.To):
		return members(t.Column(l.Columns[0]).SQL)
	}
	if above := j.belongs(l.To, depth+1); above != "" {
		return Through(l, above)
	}
	return ""
}

// Through gives the condition that the row which a link points at meets another.
func Through(l *owners.Link, condition string) string {
	return among(l.From.Column(l.Columns[0]).SQL, l.To, l.ToColumns[0], condition)
}

func among(value string, t *owners.Table, column, condition string) string {
	return fmt.Sprintf("%s in (select %s from %s where %s)", value, t.Column(column).SQL, t.SQL, condition)
}

// undisputed reports whether the schema itself says whose a table's rows are, and names no other party who might be entitled.
// The probe's actors stand only for the party that it guessed, so a proof would not miss the access of another.
func (j *Judge) undisputed(t *owners.Table) bool {
	book := j.Search.World.Model.Book
	rival := func(l *owners.Link) bool {
		if l == t.Owner || l.To == t || hints.Audit.In(l.Columns[0]) {
			return false
		}
		if l.IsUser() {
			return !search.Authors(l) || t.Tenancy == nil && t.Owner != nil && t.Owner.IsUser()
		}
		sameTenant := t.Tenancy != nil && l.To != nil && l.To.Tenancy == t.Tenancy
		return l.IsParent() && (t.Owner == nil || !sameTenant || l.To == t.Owner.To)
	}
	switch l := t.Owner; {
	case len(t.Where(rival)) > 0, l != nil && l.Within != "":
		return false
	case l == nil || !l.IsUser():
		return true
	default:
		toUsers := func(k *catalog.ForeignKey) bool {
			return slices.Equal(k.Columns, l.Columns) && l.To.Object() == catalog.AuthUsers
		}
		return slices.ContainsFunc(t.ForeignKeys, toUsers) || book.Relation(t.Relation).Names(refs.Col(t.Relation, l.Columns[0]))
	}
}

// Naming gives the condition that a link to a user names the caller.
func Naming(l *owners.Link) string {
	column, me := l.From.Column(l.Columns[0]), "(select auth.uid())"
	switch own := l.To.Owner; {
	case own != nil && !slices.Equal(own.Columns, l.ToColumns):
		return Through(l, Naming(own))
	case l.ToColumns[0] == "email":
		me = "(select auth.email())"
	case column.Type.Base != "uuid" && !l.Many:
		me = "(select auth.jwt() ->> 'sub')"
	}
	if above, _, keyed := strings.Cut(l.Within, refs.ByUser); keyed {
		object := column.SQL + "::jsonb"
		for _, key := range refs.Keys(above)[:strings.Count(above, "/")] {
			object += " -> " + fixture.Quote(key)
		}
		return fmt.Sprintf("%s ? %s::text", object, me)
	} else if l.Within != "" {
		return column.SQL + "::jsonb @> " + fixture.Document(fixture.Values{l.Within: {SQL: me}}).SQL
	}
	if l.Many {
		return fmt.Sprintf("%s::text = any (%s::text[])", me, column.SQL)
	}
	return column.SQL + " = " + me
}

// withholding grants a write on the columns that are not at fault, where only the row's own user writes the table through the API.
func (j *Judge) withholding(group []Finding) [][]string {
	u, book := group[0].effect.Subject, j.Search.World.Model.Book
	var statements []string
	for _, op := range []record.Op{record.Insert, record.Update} {
		kept := slices.Clone(u.Relation.Grants[catalog.Authenticated].Update)
		if op == record.Insert {
			kept = slices.Clone(u.Relation.Grants[catalog.Authenticated].Insert)
		}
		all := len(kept)
		kept = slices.DeleteFunc(kept, func(name string) bool {
			return slices.ContainsFunc(group, func(f Finding) bool { return f.effect.Op == op && f.effect.Chosen[name].SQL != "" })
		})
		if len(kept) == all {
			continue
		}
		servesOthers := func(p *catalog.Policy) bool { return forOthers(book.Policy(p)) }
		if slices.ContainsFunc(u.Permissive(op, catalog.Authenticated), servesOthers) || len(kept) == 0 {
			return nil
		}
		statements = append(statements, fmt.Sprintf("revoke %s on %s from anon, authenticated", op, u.Relation.SQL),
			fmt.Sprintf("grant %s (%s) on %s to authenticated", op, u.Relation.ColumnList(kept), u.Relation.SQL))
	}
	if len(statements) == 0 {
		return nil
	}
	return [][]string{statements}
}

// forOthers reports whether a policy may be for somebody whom no actor stands for, such as an administrator.
func forOthers(clues *refs.Clues) bool {
	claim := func(t refs.Term) bool { return t.Kind == refs.Claim && t.Name != "jwt/role" && t.Name != refs.JWT }
	return len(clues.Reads) > 0 || slices.ContainsFunc(clues.Terms, claim)
}

// narrowing drops the one policy at fault, or ties it to the row.
func (j *Judge) narrowing(group []Finding) [][]string {
	first, u := group[0], group[0].effect.Subject
	name := u.Table.Name
	forAnybody := hints.Gift.In(name) || hints.Log.In(name) || hints.Inbox.In(name) || hints.Plea.In(name)
	decided := slices.ContainsFunc(group, func(f Finding) bool {
		e := f.effect
		crossing := e.Attempt == record.TryGiveAway || e.Attempt == record.TryAttach && e.Link == u.Table.Owner
		// A user's first row may be added during sign-up, before they have a session.
		addressed := e.Op == record.Insert && (u.Table.Personal || forAnybody)
		simple := (crossing || e.Plain() && e.Actor.Actor.Outsider()) && len(e.State) == 0
		onePolicy := slices.Equal(f.Policies, first.Policies[:min(len(first.Policies), 1)])
		return !simple || !onePolicy || addressed || f.Rule == record.RuleExposedColumn
	})
	at := slices.IndexFunc(u.Relation.Policies, func(p *catalog.Policy) bool { return slices.Contains(first.Policies, p.Name) })
	if decided || at < 0 {
		return nil
	}
	policy, model := u.Relation.Policies[at], j.Search.World.Model
	clues := model.Book.Policy(policy)
	own, bare := j.belongs(u.Table, 0), !forOthers(clues)
	if u.Table.Tenancy != nil && len(model.Book.Relation(u.Relation).Reads) == 0 {
		own = "" // none of its policies goes by membership, so they may be open for the sake of people outside the tenant
	}
	ofMembers := !slices.ContainsFunc(clues.Reads, func(r *catalog.Relation) bool {
		return model.Of(r) == nil || model.Of(r).Membership == nil
	})
	and := func(old string) string {
		switch old {
		case "":
			return ""
		case "true":
			return own
		}
		return own + " and " + old
	}
	var all [][]string
	if policy.Using != "" && policy.WithCheck != "" && policy.Using != policy.WithCheck {
		all = append(all, []string{policy.Alter(u.Relation, "", policy.Using)})
	}
	if hints.Server.In(policy.Name) {
		all = append(all, []string{"alter policy " + policy.SQL(u.Relation) + " to service_role"})
	}
	replaceable := own != "" || len(u.Permissive(first.Op, catalog.Authenticated)) > 1
	if bare && u.Owned() && len(clues.Tested) == 0 && replaceable {
		all = append(all, []string{"drop policy " + policy.SQL(u.Relation)})
	}
	broad := bare && (len(clues.Tested) == 0 || first.Op != record.Select)
	anyTenant := ofMembers && len(clues.Reads) > 0
	if own != "" && !u.Relation.Platform && (broad || anyTenant) {
		all = append(all, []string{policy.Alter(u.Relation, and(policy.Using), and(policy.WithCheck))})
	}
	return all
}
