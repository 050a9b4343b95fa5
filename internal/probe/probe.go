package probe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/pgassay/pgassay/internal/base/files"
	"github.com/pgassay/pgassay/internal/base/text"
	"github.com/pgassay/pgassay/internal/cli"
	"github.com/pgassay/pgassay/internal/cli/target"
	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/findings"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// probing is the flags of probe.
type probing struct {
	timeout, budget time.Duration
	config, fix     string
	workers         int
	progress        func(string)
}

// gcPercent spends memory, of which a probe needs little, on time that the server can use.
const gcPercent = 400

// maxWorkers bounds the servers that one probe starts.
const maxWorkers = 16

var probeCommand = cli.Command{
	Summary: "find out who can reach whose rows, and leave the database as it was",
	Help: `Works out whose rows each table holds, makes rows for two users who have nothing to do with each other, and then sends
requests as the row's user, as each fellow member, as a stranger and as anon: to tables, partitions, views, functions,
storage and Realtime, one at a time and one after another.
It writes a table record for each table, an access record for each attempt, a finding for each fault, and an untested record
for whatever it has no evidence about. A finding's sql shows the fault in psql and rolls back.

Who may do what goes in ` + config.File + `, which probe init writes for you.`,
	Examples: []string{
		`seed up . | probe | aggregate --format text`,
		`probe --project . | jq -r 'select(.kind == "finding") | .message'`,
		`probe --project . | jq -r 'select(.kind == "table") | .object + ": " + .ownership.text'`,
	},
	Bind: func(flags *pflag.FlagSet) cli.Action {
		targets, p := target.Bind(flags, "on a finding other than advice, and 2 when something could not be tested"), &probing{}
		flags.DurationVar(&p.timeout, "timeout", act.DefaultTimeout, "give up on a statement that runs longer than `DURATION`")
		flags.DurationVar(&p.budget, "budget", 0, "after `DURATION`, call what is left untested")
		flags.StringVar(&p.config, "config", "", "read the settings from `FILE`, and not from "+config.File)
		flags.StringVar(&p.fix, "fix", "", "write the fixes that were proven to `FILE`, as a migration")
		flags.IntVar(&p.workers, "workers", 0,
			"work on `N` copies of an embedded database at once (default: by the cores and the project's size)")
		return func(ctx context.Context, env *cli.Env, _ []string) error {
			switch {
			case p.timeout < time.Millisecond:
				return errors.New("--timeout must be a millisecond or more, as in --timeout 30s")
			case p.budget < 0:
				return errors.New("--budget cannot be negative; write it as in --budget 2m")
			case p.workers < 0 || p.workers > maxWorkers:
				return fmt.Errorf("--workers takes a number from 1 to %d", maxWorkers)
			case p.fix != "" && files.Exists(p.fix):
				return fmt.Errorf("%s exists already, and --fix overwrites nothing", p.fix)
			}
			p.progress = env.Progress
			debug.SetGCPercent(gcPercent)
			return targets.Apply(ctx, env, target.Job{Tool: "probe", Work: p.run})
		}
	},
}

// load reads a target's files. An agent may have spoilt its own, which is then a fact about its work.
func load(t *target.Target, settingsFile string) (findings.Project, error) {
	project, err := findings.Load(t.Project, settingsFile)
	if _, settingsErr := findings.Load(files.Folder{}, settingsFile); err != nil && settingsErr == nil {
		return project, t.Missing("%v", err)
	}
	project.Origins = t.Places()
	return project, err
}

func (p *probing) run(ctx context.Context, t *target.Target, out *cli.Output) error {
	project, err := load(t, p.config)
	if err != nil {
		return err
	}
	project.Timeout = p.timeout
	crew := &crew{target: t, project: project, progress: p.progress}
	if p.budget > 0 {
		crew.deadline = time.Now().Add(p.budget)
	}
	return t.Within(ctx, func(session *conn.Session) error {
		c, err := catalog.Read(ctx, session)
		if err != nil {
			return err
		}
		crew.book = sync.OnceValue(func() *refs.Book { return refs.Read(c) })
		stream := &findings.Stream{Settings: project.Settings.Probe, Emit: out.Emit}
		defer crew.close()
		err = crew.work(ctx, session, p.size(c), func(b findings.Batch) {
			stream.Add(b)
			for _, note := range b.Notes {
				out.Note("%s", note)
			}
			out.Flush()
		})
		if stream.Close(); err != nil {
			return err
		}
		summarize(out, stream, c)
		return p.writeFixes(ctx, out, stream.Findings)
	})
}

// size gives the number of workers. A copy costs about as much as probing some tables, so a small project gets none.
func (p *probing) size(c *catalog.Catalog) int {
	const objectsEach = 25
	if p.workers > 0 {
		return p.workers
	}
	objects := len(c.Tables())
	for _, f := range c.Functions {
		if f.Definer && !f.Platform {
			objects++
		}
	}
	return max(1, min(runtime.GOMAXPROCS(0), objects/objectsEach, maxWorkers/2))
}

func (p *probing) writeFixes(ctx context.Context, out *cli.Output, all []findings.Finding) error {
	if p.fix == "" {
		return nil
	}
	sql, closed := findings.Migration(ctx, all)
	if closed == 0 {
		out.Note("no fix was proven, so %s was not written", p.fix)
		return nil
	}
	const heading = "-- Each fix was tried in a transaction that was rolled back: " +
		"its findings were gone, and no access that looked meant was lost.\n"
	if err := files.CreateAtomic(p.fix, []byte(heading+sql), 0o644); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and --fix overwrites nothing", p.fix)
	} else if err != nil {
		return fmt.Errorf("write the fixes: %w", err)
	}
	out.Note("%s closes %s", p.fix, text.Count(closed, "finding"))
	return nil
}

func summarize(out *cli.Output, stream *findings.Stream, c *catalog.Catalog) {
	var all []record.Finding
	counts, probed, untested := map[record.Severity]int{}, 0, 0
	for _, f := range stream.Findings {
		all = append(all, f.Finding)
		counts[f.Severity]++
	}
	for _, gap := range stream.Gaps {
		if all = append(all, findings.AsFinding(gap)); gap.Accepted == "" {
			untested++
		}
	}
	for _, table := range stream.Tables {
		if table.Probed {
			probed++
		}
	}
	noteIdle(out, stream.Settings.Accept, all)
	var objects []string
	for _, relation := range c.Relations {
		objects = append(objects, relation.Object())
	}
	for _, f := range c.Functions {
		objects = append(objects, f.Object())
	}
	for _, pattern := range stream.Settings.Unmatched(objects) {
		out.Note("%s names %s, and there is no such object; write it as schema.name", config.File, pattern)
	}
	summary := fmt.Sprintf("%d of %s probed: %s, %d broken, %d open, %d advice", probed, text.Count(len(stream.Tables), "table"),
		text.Count(counts[record.Leak], "leak"), counts[record.Broken], counts[record.Open], counts[record.Advice])
	if untested > 0 {
		summary += fmt.Sprintf(", %d untested", untested)
	}
	out.Summary("%s", summary)
}

func noteIdle(out *cli.Output, accepted config.Acceptances, all []record.Finding) {
	for _, name := range accepted.Idle(all) {
		out.Note("%s accepts %s, and there is no such finding", config.File, name)
	}
}
