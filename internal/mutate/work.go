package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/cli"
	"github.com/pgassay/pgassay/internal/cli/target"
	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/mutate/campaign"
	"github.com/pgassay/pgassay/internal/mutate/plan"
	"github.com/pgassay/pgassay/internal/mutate/suggest"
	"github.com/pgassay/pgassay/internal/pgtap/runner"
	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/supabase/locate"
)

func (c *command) work(ctx context.Context, t *target.Target, out *cli.Output) error {
	cfg, err := t.Config()
	if err != nil {
		return err
	}
	meant, err := config.Load(t.Project)
	if err != nil {
		return err
	}
	spec := campaign.Plan{Exhaustive: c.exhaustive, PutBack: c.putBack, Progress: oneAtATime(c.env.Progress)}
	if spec.Files, err = c.files(t); err != nil {
		return err
	}
	if len(spec.Files) == 0 {
		out.Note("there are no test files")
	}
	spec.Helpers, spec.Copy = min(c.workers-1, worthCopies(spec.Files)), copier(t, cfg)
	lab, err := campaign.Open(ctx, cfg, c.timeout)
	if err != nil {
		return err
	}
	defer func() { t.NoteAdvanced(lab.Close(ctx)) }()
	if spec.Mutants, err = pick(lab.Mutants, c.only); err != nil {
		return t.Missing("%v", err)
	}
	results, err := lab.Run(ctx, spec)
	if errors.As(err, &campaign.PutBackError{}) {
		return t.Missing("the policies of --put-back do not apply: %v", err)
	} else if err != nil {
		return err
	}
	for _, note := range slices.Concat(results.Notes, unusedAccepts(meant.Mutate, lab.Mutants)) {
		out.Note("%s", note)
	}
	places := t.Places()
	mutants := make([]record.Mutant, len(results.Verdicts))
	var survivors []survivor
	for i, verdict := range results.Verdicts {
		if mutants[i] = describe(verdict, meant.Mutate, places); mutants[i].Status == record.Survived {
			survivors = append(survivors, survivor{verdict.Mutant, &mutants[i]})
		}
	}
	var suite *suggest.Suite
	if t.Run.Eval == "" || c.suggest != "" { // grading an agent needs only the verdicts
		options := suggest.Options{Project: t.Project, Places: places, Progress: c.env.Progress}
		if suite, err = c.prove(ctx, lab, options, survivors); err != nil {
			return err
		}
	}
	for _, m := range mutants {
		out.Emit(m)
	}
	for _, coverage := range results.Coverage {
		out.Emit(coverage)
	}
	if suite != nil {
		err = suite.Verify(ctx, lab, campaign.Plan{Progress: spec.Progress, Helpers: c.workers - 1, Copy: spec.Copy})
	}
	if err == nil && c.suggest != "" {
		err = c.writeTests(out, suite, survivors)
	}
	if err != nil {
		return fmt.Errorf("--suggest: %w", err)
	}
	if gaps := unscored(lab, spec.Mutants, meant.Mutate); len(gaps) > 0 && t.Run.Eval == "" { // an eval's rules read the mutants
		out.Gap("the tests of some access cannot be scored: %s; mend that, or name the table in [[mutate.accept]]", strings.Join(gaps, ", "))
	}
	conclude(out, score(mutants), *cmp.Or(c.minScore, meant.Mutate.MinScore, new(100.0)))
	return nil
}

func (c *command) files(t *target.Target) ([]*runner.File, error) {
	if c.tests != "" {
		return runner.In(t.Project, c.tests)
	}
	return runner.Of(t.Project, t.Group)
}

// pick gives the mutants that any pattern names, and all of them when there is no pattern.
func pick(all []*plan.Mutant, patterns []string) ([]*plan.Mutant, error) {
	if len(patterns) == 0 {
		return all, nil
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(all, func(m *plan.Mutant) bool { return names(pattern, m) }) {
			return nil, fmt.Errorf("--only %s names no table and no mutant: write schema.table, schema.table:op or schema.table:op:change", pattern)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(m *plan.Mutant) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return names(pattern, m) })
	}), nil
}

func names(pattern string, m *plan.Mutant) bool {
	return slices.ContainsFunc(m.Names(), func(name string) bool { return config.Match(pattern, name) })
}

// unscored names the tables with access that no mutant stands for, unless the project accepts that. A full score would
// otherwise speak for tables that it has not looked at.
func unscored(lab *campaign.Lab, mutants []*plan.Mutant, meant config.Mutate) []string {
	var gaps []string
	for _, m := range mutants {
		accepted := slices.ContainsFunc(meant.Accept, func(accept config.Survivor) bool { return names(accept.ID, m) })
		if why := lab.Unscored(m); why != "" && !accepted {
			gaps = append(gaps, fmt.Sprintf("%s (%s)", m.Table.Object(), why))
		}
	}
	return ordered.Distinct(gaps)
}

func unusedAccepts(meant config.Mutate, all []*plan.Mutant) []string {
	var notes []string
	for _, accept := range meant.Accept {
		if !slices.ContainsFunc(all, func(m *plan.Mutant) bool { return names(accept.ID, m) }) {
			notes = append(notes, fmt.Sprintf("%s accepts %s, which names no mutant", config.File, accept.ID))
		}
	}
	return notes
}

// describe adds to a verdict what the project's files say of it: where its policy is, and why it may survive.
func describe(verdict *campaign.Verdict, meant config.Mutate, places *locate.Index) record.Mutant {
	m, table := verdict.Record(), verdict.Table
	place := places.RowSecurity(table.Schema, table.Name)
	if len(m.Policies) > 0 {
		place = cmp.Or(places.Policy(table.Schema, table.Name, m.Policies[0]), place)
	}
	m.File, m.Line = place.File, place.Line
	at := slices.IndexFunc(meant.Accept, func(accept config.Survivor) bool { return names(accept.ID, verdict.Mutant) })
	if at >= 0 && m.Status == record.Survived {
		m.Accepted = meant.Accept[at].Reason
	}
	return m
}
