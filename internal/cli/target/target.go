// Package target settles which project and database a tool works on: those of each run on its input,
// or those that its flags name.
package target

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/spf13/pflag"

	"github.com/pgassay/pgassay/internal/base/files"
	"github.com/pgassay/pgassay/internal/cli"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/stack/build"
	"github.com/pgassay/pgassay/internal/stack/rundb"
	"github.com/pgassay/pgassay/internal/supabase/locate"
)

// Flags are the flags of every tool that works on a database.
type Flags struct {
	Project     string
	DBURL       string
	On          string
	AllowRemote bool
	Check       bool
}

// Bind declares the flags. check says what --check fails on.
func Bind(flags *pflag.FlagSet, check string) *Flags {
	f := &Flags{}
	flags.StringVar(&f.Project, "project", "", "work alone on the project in `DIR`, and read no input")
	flags.StringVar(&f.DBURL, "db-url", "", "work alone on the database at `URL`, and read no input")
	flags.StringVar(&f.On, "on", record.Live, "work on the `STACK` of that name: live or rebuilt")
	flags.BoolVar(&f.AllowRemote, "allow-remote", false, "allow a database on another machine")
	flags.BoolVar(&f.Check, "check", false, "exit 1 "+check)
	return f
}

// Target is one run's project and database.
type Target struct {
	Group   *record.Group
	Run     record.Run
	Project files.Folder // its Path is empty when only a database was named
	flags   *Flags
	out     *cli.Output
	// reach gives a stack of the stream as it is now. That of a finished run is brought back for the step.
	reach func(record.Stack) (record.Stack, error)
}

// Job is a step that works on targets.
type Job struct {
	Tool, Verb, Subject string
	// Needs says what the job must have when it works alone.
	Needs Need
	Work  func(ctx context.Context, t *Target, out *cli.Output) error
}

// Need says which database a job that works alone may use.
type Need int

// The needs of a job.
const (
	AnyDatabase     Need = iota // the project's running stack, or else one built from its migrations for this job
	RunningDatabase             // only a stack that is already running, since a fresh one would match its migrations by construction
	NoDatabase                  // the project's files alone
)

// Apply does a job on each target, and writes the stream.
func (f *Flags) Apply(ctx context.Context, env *cli.Env, job Job) error {
	if f.On != record.Live && f.On != record.Rebuilt {
		return fmt.Errorf("--on takes %s or %s, not %q", record.Live, record.Rebuilt, f.On)
	}
	runs, release, err := f.runs(ctx, env, job.Needs)
	if err != nil {
		return err
	}
	defer release()
	key := record.Step{Tool: job.Tool, Verb: job.Verb, Stack: f.On, Subject: job.Subject}
	if job.Needs == NoDatabase {
		key.Stack = ""
	}
	return cli.RunStep(ctx, env, runs, cli.Task{Step: key, Check: f.Check,
		Work: func(ctx context.Context, group *record.Group, out *cli.Output) error {
			run, err := group.Run()
			if err != nil {
				return err
			}
			reached := map[string]build.Database{}
			defer func() {
				for _, d := range reached {
					d.Server.Close()
				}
			}()
			reach := func(stack record.Stack) (_ record.Stack, err error) {
				if !reached[stack.Name].Running {
					reached[stack.Name].Server.Close()
					reached[stack.Name], err = rundb.Revive(ctx, group, stack)
				}
				return reached[stack.Name].Stack, err
			}
			t := &Target{Group: group, Run: run, Project: run.Folder(), flags: f, out: out, reach: reach}
			if job.Needs == AnyDatabase {
				if doubt := t.doubtOfFound(ctx); doubt != "" {
					env.Say("%s", doubt)
					out.Gap("%s", doubt)
				}
			}
			return job.Work(ctx, t, out)
		}})
}

func (f *Flags) runs(ctx context.Context, env *cli.Env, needs Need) (runs []*record.Group, release func(), err error) {
	if f.Project == "" && f.DBURL == "" && env.Piped {
		runs, err = record.ReadAll(env.Stdin)
		return runs, func() {}, err
	}
	run, release, err := f.alone(ctx, env, needs)
	return []*record.Group{run}, release, err
}

// Config gives the connection settings of the stack that --on names.
func (t *Target) Config() (*pgx.ConnConfig, error) { return t.ConfigOf(t.flags.On) }

// Server gives the id of the embedded server that holds the stack which --on names. It is empty for any other database.
func (t *Target) Server() string {
	stack, _, _ := t.Group.Stack(t.flags.On) // Config reports a stack that cannot be read
	if stack.Running {
		stack, _ = t.reach(stack)
	}
	return stack.Server
}

// Places says where the project's files define each object, and what they grant and revoke. It is nil when they cannot be read.
func (t *Target) Places() *locate.Index {
	if t.Project.Path == "" {
		return nil
	}
	stack, _, _ := t.Group.Stack(t.flags.On) // Config reports a stack that cannot be read
	index, _ := build.Places(t.Project, stack)
	return index
}

// ConfigOf gives the connection settings of a stack of the run.
func (t *Target) ConfigOf(name string) (*pgx.ConnConfig, error) {
	stack, found, err := t.Group.Stack(name)
	if err == nil && stack.Running {
		stack, err = t.reach(stack)
	}
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, t.Missing("the stream has no %s stack", name)
	case !stack.Running:
		return nil, t.Missing("the %s stack is not running: %s", name, stack.Reason)
	case t.flags.DBURL != "" && name == record.Live:
		return conn.Config(t.flags.DBURL, t.flags.AllowRemote) // the record's URL has lost the password
	}
	return conn.Config(stack.DBURL, t.flags.AllowRemote)
}

// Missing is the error for something that the step needs and the run lacks. In an eval that is a fact about
// the agent's work, and the pipe goes on. On a user's project the tool has failed.
func (t *Target) Missing(format string, args ...any) error {
	if t.Run.Eval != "" {
		return cli.NotRun(format, args...)
	}
	return fmt.Errorf(format, args...)
}

// Within runs work in a session on the stack that --on names, and rolls it back.
func (t *Target) Within(ctx context.Context, work func(*conn.Session) error) error {
	config, err := t.Config()
	if err != nil {
		return err
	}
	session, err := conn.Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { t.NoteAdvanced(session.Close(ctx)) }()
	return work(session)
}

// NoteAdvanced reports the sequences that a closed session could not rewind.
func (t *Target) NoteAdvanced(sequences []string) {
	for _, name := range sequences {
		t.out.Note("sequence %s advanced: the role does not own it, and it could not safely be set back", name)
	}
}
