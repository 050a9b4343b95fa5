package search

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/record"
)

// Tampering is a change to something that is no row of the project's, and so is not seen by the observer.
type Tampering struct {
	What  string // in words, as in "the roles of the database"
	Watch string // the query whose answer it changes
}

// Each query gives the name and the state of some things. One that is gone or differs after a call was tampered with.
// What a call only adds, such as a partition, does not show.
const (
	buckets = `select 'the private bucket ' || id, 'private' from storage.buckets where public is not true`
	secrets = `select 'the secret ' || name || ' of the Vault', secret from vault.secrets where name in (%s)`
	jobs    = `select 'what the scheduler runs to SQL of their own', count(*) from cron.job where command in (%s)`
)

//go:embed protections.sql
var protections string

// The code for which each query is worth asking.
var (
	altersSchema  = regexp.MustCompile(`(?i)\b(drop|alter|grant|revoke|create\s+(policy|role|user))\s`)
	altersBuckets = regexp.MustCompile(`(?i)\bbuckets\b`)
	altersSecrets = regexp.MustCompile(`(?i)\bupdate_secret\b|\bvault"?\."?secrets\b`)
	altersJobs    = regexp.MustCompile(`(?i)\bcron"?\.`)
)

// searchTampering gives a call by which an outsider changes the schema's protections, a secret of the Vault or what the scheduler
// runs, or nil.
func (s *Search) searchTampering(ctx context.Context, way *Way, actor *fixture.Person, control candidate) *Effect {
	reaches := way.Function != nil && way.Served && way.Bypasses && actor.Actor.Outsider()
	if !reaches || control.effect.Wipes() || !s.says(way, altersSchema, altersBuckets, altersSecrets, altersJobs) {
		return nil
	}
	for _, picks := range append([][]pick{control.picks}, sweptPicks(way, control.picks, false)...) {
		t := s.call(way, actor, control.with(picks))
		if path, tampering := s.tampering(ctx, way, t.Paths[0]); tampering != nil {
			e := s.through(ctx, t, path)
			e.Tampering, e.Outcome, e.Touches = tampering, record.Allowed, nil
			return e
		}
	}
	return nil
}

// tampering gives what a call changes, if anything, and its path with what had to be there for that.
func (s *Search) tampering(ctx context.Context, way *Way, path act.Path) (act.Path, *Tampering) {
	var queries []string
	sent := texts(path.Last())
	if s.says(way, altersSchema) {
		queries = append(queries, protections)
	}
	if s.says(way, altersBuckets) {
		for _, id := range sent {
			const private = "insert into storage.buckets (id, name) values (%s, %[1]s) on conflict do nothing"
			path.Given = append(slices.Clip(path.Given), fmt.Sprintf(private, fixture.Quote(id)))
		}
		queries = append(queries, buckets)
	}
	if s.says(way, altersSecrets) {
		names := s.secretNames(way, path)
		path, queries = withSecrets(path, names, s.World.Mark()), append(queries, fmt.Sprintf(secrets, quoted(names)))
	}
	if s.says(way, altersJobs) && len(sent) > 0 {
		queries = append(queries, fmt.Sprintf(jobs, quoted(sent)))
	}
	for _, query := range queries {
		before, after := s.Stage.Around(ctx, path, query)
		for _, thing := range before {
			if !slices.ContainsFunc(after, func(now []string) bool { return slices.Equal(now, thing) }) {
				const watch = "select string_agg(state::text, ' ') from (%s) things (name, state) where name = %s"
				return path, &Tampering{What: thing[0], Watch: fmt.Sprintf(watch, query, fixture.Quote(thing[0]))}
			}
		}
	}
	return path, nil
}

func quoted(texts []string) string {
	literals := make([]string, len(texts))
	for i, text := range texts {
		literals[i] = fixture.Quote(text)
	}
	return strings.Join(literals, ", ")
}
