package probe

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/pgassay/pgassay/internal/base/text"
	"github.com/pgassay/pgassay/internal/cli"
	"github.com/pgassay/pgassay/internal/cli/target"
	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/lint"
	"github.com/pgassay/pgassay/internal/supabase/project"
)

var catalogCommand = cli.Command{
	Verb:    "catalog",
	Summary: "write facts on tables, columns, keys, indexes, policies and functions, and advice on them",
	Help: `Reads the catalog and the syntax trees of its expressions. It writes schema, relation, column, key, index, policy
and function records, and then a finding of severity advice for each departure from Supabase's practices.

Advice that does not suit the project goes under [[probe.catalog.accept]] in ` + config.File + `, with a reason.`,
	Examples: []string{
		`seed up . | probe catalog | aggregate --format text`,
		`probe catalog --project . | jq 'select(.kind == "policy") | {object, name, bare_calls}'`,
	},
	Bind: func(flags *pflag.FlagSet) cli.Action {
		targets := target.Bind(flags, "when there is advice that is not accepted")
		return func(ctx context.Context, env *cli.Env, _ []string) error {
			return targets.Apply(ctx, env, target.Job{Tool: "probe", Verb: "catalog",
				Work: func(ctx context.Context, t *target.Target, out *cli.Output) error {
					if targets.Check {
						out.Strict()
					}
					return surveyCatalog(ctx, t, out)
				}})
		}
	},
}

func surveyCatalog(ctx context.Context, t *target.Target, out *cli.Output) error {
	loaded, err := config.Load(t.Project)
	if err != nil {
		return err
	}
	accepted := loaded.Probe.Catalog.Accept
	return t.Within(ctx, func(session *conn.Session) error {
		exposed := []string{"public"}
		places := t.Places()
		if t.Project.Path != "" {
			cfg, err := project.Load(t.Project)
			if err != nil {
				return t.Missing("%v", err)
			}
			exposed = cfg.Schemas
		}
		facts, err := lint.Take(ctx, session, exposed)
		if err != nil {
			return err
		}
		out.Emit(facts.Records()...)
		advice := facts.Advice(places)
		for _, finding := range advice {
			finding.Accepted = accepted.Excuse(finding)
			out.Emit(finding)
		}
		noteIdle(out, accepted, advice)
		out.Summary("%s and %s; %s of advice", text.Count(len(facts.Relations), "relation"),
			text.Count(len(facts.Functions), "function"), text.Count(len(advice), "piece"))
		return nil
	})
}
