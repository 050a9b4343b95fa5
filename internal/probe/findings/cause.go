package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/text"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/supabase/locate"
)

func (f *Finding) place(places ...locate.Place) {
	for _, at := range slices.Backward(places) {
		if at.File != "" {
			f.File, f.Line = at.File, at.Line
		}
	}
}

// explain gives a finding the cause and the place of what let its first request through, or stopped it, and says that in words.
func (j *Judge) explain(ctx context.Context, f *Finding) string {
	e, origins := f.effect, j.project.Origins
	switch {
	case e.Way != nil && e.Way.Function != nil:
		return j.explainFunction(f)
	case e.Way != nil && !e.Way.View.IsTable():
		return j.explainView(f)
	case e.Way != nil:
		f.Cause = "the copies in " + e.Object() + " can be read by all"
		f.place(origins.Relation(e.Way.View.Schema, e.Way.View.Name))
		return ""
	case e.Last().ToAuth() && e.Attempt == record.TrySignUp:
		for _, trigger := range e.Subject.Relation.Triggers {
			f.place(origins.Function(trigger.FunctionSchema, trigger.FunctionName))
		}
		return ""
	}
	relation := e.Subject.Relation
	f.place(origins.Relation(relation.Schema, relation.Name))
	if !relation.RLS {
		f.Cause = "row level security is off on " + relation.Object()
		f.Remedy = "Enable row level security on it, and add a policy for each thing that its users should be able to do."
		if f.place(origins.RowSecurity(relation.Schema, relation.Name)); relation.Parent != nil {
			f.Remedy = "Enable row level security on the partition. It needs no policies, since requests to its parent go by the parent's."
			return "it is a partition of " + relation.Parent.Object() +
				", whose policies do not reach it, and its own row level security (RLS) is not enabled"
		}
		return "row level security (RLS) is not enabled on it"
	}
	op, verb := e.Op, " decides it"
	if e.Filtered {
		op = record.Select
	}
	policies := e.Subject.Policies(op, e.Actor.DatabaseRole())
	if e.Bypassed {
		return ""
	} else if e.Allowed() {
		policies, verb = j.culprits(ctx, e), " allows it"
	}
	if len(policies) == 0 {
		f.Cause = fmt.Sprintf("no policy on %s is for %s", relation.Object(), op)
		return ""
	}
	for _, policy := range policies {
		f.Policies = append(f.Policies, policy.Name)
	}
	f.Cause = j.policyCause(relation, policies[0])
	f.place(origins.Policy(relation.Schema, relation.Name, policies[0].Name))
	reason := j.showPolicies(policies, op) + verb
	if then := f.verdict.Shown; then != e && then.Subject != nil && j.Search.ByOtherRole(ctx, then) {
		reason += "; the access token hook then gives them another database role"
	} else if then != e && then.Subject != nil {
		reason += fmt.Sprintf("; on %s, %s trusts that row", then.Object(), j.showPolicies(j.culprits(ctx, then), then.Op))
	}
	return reason
}

// policyCause names a policy, or its text when several tables have the same.
func (j *Judge) policyCause(table *catalog.Relation, policy *catalog.Policy) string {
	wording := func(table *catalog.Relation, p *catalog.Policy) string {
		clauses := strings.Join(clauses(p, record.Update), " ")
		return fmt.Sprintf("for %s to %s %s", p.Command, strings.Join(p.Roles, ", "), strings.ReplaceAll(clauses, table.Name+".", ""))
	}
	if j.alike == nil {
		j.alike = map[string]int{}
		for _, table := range j.Search.World.Model.Tables {
			for _, p := range table.Policies {
				j.alike[wording(table.Relation, p)]++
			}
		}
	}
	const many = 3
	if j.alike[wording(table, policy)] >= many {
		return "the policies " + wording(table, policy)
	}
	return fmt.Sprintf("policy %q on %s", policy.Name, table.Object())
}

// culprits gives the permissive policies that each let an effect through on their own, or all of them when none does.
func (j *Judge) culprits(ctx context.Context, e *search.Effect) []*catalog.Policy {
	permissive := e.Subject.Permissive(e.Op, e.Actor.DatabaseRole())
	if len(permissive) < 2 {
		return permissive
	}
	guilty := slices.DeleteFunc(slices.Clone(permissive), func(kept *catalog.Policy) bool { return !j.Search.Only(ctx, e, kept) })
	if len(guilty) == 0 {
		return permissive
	}
	return guilty
}

// maxExpression is how much of a policy's text a message quotes.
const maxExpression = 200

func clauses(policy *catalog.Policy, op record.Op) (all []string) {
	if policy.Using != "" && (op != record.Insert || policy.WithCheck == "") {
		all = append(all, "using "+text.Clip(text.OneLine(policy.Using), maxExpression))
	}
	if policy.WithCheck != "" && (op == record.Insert || op == record.Update) {
		all = append(all, "with check "+text.Clip(text.OneLine(policy.WithCheck), maxExpression))
	}
	return all
}

func (j *Judge) showPolicies(policies []*catalog.Policy, op record.Op) string {
	var parts []string
	for _, policy := range policies {
		said := clauses(policy, op)
		if slices.Contains(policy.Roles, "public") {
			said = slices.Insert(said, 0, "to every role")
		}
		for _, f := range j.Search.World.Model.Book.Policy(policy).Calls {
			if !strings.Contains(strings.Join(said, " "), f.SQL) {
				said = append(said, "through "+f.Object())
			}
		}
		parts = append(parts, `policy "`+policy.Name+`" (`+strings.Join(said, ", ")+")")
	}
	return strings.Join(parts, " or ")
}

func (j *Judge) explainView(f *Finding) string {
	e, view := f.effect, f.effect.Way.View
	f.Cause = "view " + view.Object()
	f.place(j.project.Origins.Relation(view.Schema, view.Name))
	i := slices.IndexFunc(view.Triggers, func(t *catalog.Trigger) bool { return slices.Contains(t.Events, e.Op) })
	switch {
	case !e.Allowed():
		return ""
	case i >= 0:
		f.Remedy = "Have the trigger's function check the caller, or make it security invoker."
		return "its trigger " + view.Triggers[i].Name + " makes the write without checking the caller"
	case slices.Contains(view.Rewritten, e.Op):
		f.Remedy = "Have the rule check the caller, or replace it with a security invoker trigger."
		return "a rule on it makes the write with the rights of the view's owner"
	case view.Kind == catalog.ForeignTable:
		f.Cause = "foreign table " + view.Object()
		return "row level security does not reach a foreign table"
	case view.Kind == catalog.MaterializedView:
		f.Remedy = "Revoke the API roles' privileges on it, or move it to a schema that the API does not serve."
		return "row level security does not reach a materialized view"
	case view.Invoker:
		f.Remedy = "Enable row level security on what the view reads, or filter by the caller in the view."
		return "the view runs with the caller's rights, and reads something that does not check them"
	}
	return "the view has no security_invoker, so it runs with the rights of the role " + view.Owner + " and passes row level security by"
}

func (j *Judge) explainFunction(f *Finding) string {
	e, function := f.effect, f.effect.Way.Function
	f.Cause = "function " + function.Signature
	f.place(j.project.Origins.Function(function.Schema, function.Name))
	definers := slices.DeleteFunc(slices.Clone(e.Way.Clues.Calls), func(called *catalog.Function) bool { return !called.Definer })
	how, server := j.intent.Void(function, e.Actor.DatabaseRole())
	switch {
	case e.Wipes() && len(definers) == 0:
		f.Remedy = "Delete the rows in place of truncating the table, or revoke execute on the function from public, anon and authenticated."
		return "it truncates the table, and no policy applies to that"
	case !e.Allowed() || len(definers) == 0:
		return ""
	case server:
		f.Remedy = "Revoke execute on it from public, anon and authenticated."
		return how
	case how != "" && e.Actor.Actor == record.Anon:
		f.Remedy = "Revoke execute on it from both public and anon. " + f.verdict.Rule.Fix
		return how
	case !function.Definer:
		return "it calls " + definers[0].Object() + ", which is security definer, so row level security does not apply"
	case slices.ContainsFunc(e.Last().Args, func(arg act.Arg) bool { return e.Way.Dynamic && strings.Contains(arg.Value.Text, " ") }):
		f.Remedy = "Pass the arguments to EXECUTE with USING, or through format() with %L and %I, and take no SQL from the caller."
		return "it is security definer, and runs its argument as SQL"
	case !e.Way.Clues.AsksWho():
		return "it is security definer, so row level security does not apply, and it never asks who is calling"
	case e.Actor.Actor == record.Anon || e.Attempt == record.TryAsNewcomer:
		return "it is security definer, and its check of the caller passes when they have no id or no role, as a comparison with NULL does"
	}
	return "it is security definer, so row level security does not apply, and its own check lets this caller through"
}

// hookFaults reports what keeps the Auth service from running the access token hook, which the probe runs with more rights than that.
func (j *Judge) hookFaults(ctx context.Context) (gaps []record.Untested) {
	w, said := j.Search.World, j.project.Project
	hook := w.Hook()
	gap := func(object, reason string) []record.Untested {
		return []record.Untested{{Object: object, Reason: reason}}
	}
	switch {
	case w.HookError != nil:
		return gap(cmp.Or(said.TokenHook, catalog.AuthUsers),
			"the access token hook could not be run: "+j.Search.Stage.Describe(w.HookError))
	case said.TokenHookOutside:
		return gap(catalog.AuthUsers, "a web service writes the claims of each token, so they are not known")
	case said.TokenHook != "" && hook == nil:
		return gap(said.TokenHook, "config.toml names it as the access token hook, and there is no such function")
	case said.TokenHook == "" || hook.Definer:
		return nil
	}
	const service = search.AuthService
	for _, read := range w.Model.Book.Function(hook).Reads {
		admits := func(p *catalog.Policy) bool { return p.Covers(record.Select) && slices.Contains(p.Roles, service) }
		rows, _ := j.Search.Stage.Ask(ctx, fmt.Sprintf("select has_any_column_privilege('%s', %d, 'select')", service, read.OID))
		barred := read.RLS && !slices.ContainsFunc(read.Policies, admits)
		if !read.Platform && len(rows) > 0 && (string(rows[0][0]) != "t" || barred) {
			const reason = "it runs as %s, which has no grant or no policy to read %s, so real tokens lack the claims that were tried"
			gaps = append(gaps, record.Untested{Object: hook.Object(), Reason: fmt.Sprintf(reason, service, read.Object())})
		}
	}
	return gaps
}
