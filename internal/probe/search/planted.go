package search

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// Store is somewhere outside the project's tables that the server keeps things, in words.
type Store string

// The stores.
const (
	Vault    Store = "a secret of the Vault"
	Jobs     Store = "the command of a scheduled job"
	Requests Store = "an HTTP request of the database's, or its response"
	Queues   Store = "a message in a queue"
)

// stores says which code may read each store, and how a secret is put there.
var stores = []struct {
	Store
	code  *regexp.Regexp
	plant string // a format for the secret and for the numbers that the call sends; the Vault's is withSecrets
}{
	{Vault, regexp.MustCompile(`decrypted_secret`), ""},
	{Jobs, regexp.MustCompile(`(?i)\bcron"?\."?job`), `select cron.schedule(md5(%[1]s), '0 0 1 1 *', 'select ' || quote_literal(%[1]s));
insert into cron.job_run_details (jobid, runid, command, status, start_time, end_time)
  select jobid, -1, command, 'succeeded', now(), now() from cron.job where jobname = md5(%[1]s)`},
	{Requests, regexp.MustCompile(`(?i)\b(_http_response|http_request_queue)\b`), `insert into net._http_response (id, status_code, content)
  select id, 200, to_jsonb(%[1]s::text) from unnest(%[2]s) id;
insert into net.http_request_queue (id, method, url, headers, timeout_milliseconds)
  select id, 'GET', 'https://example.com', jsonb_build_object('key', %[1]s), 1000 from unnest(%[2]s) id`},
	{Queues, regexp.MustCompile(`(?i)\bpgmq"?\."?(read|pop|q_)`),
		`select pgmq.send(queue_name, jsonb_build_object('body', %[1]s)) from pgmq.meta`},
}

// searchStores puts a secret in each store that a way may read, and looks for it in what outsiders get.
func (s *Search) searchStores(ctx context.Context, found *Found, way *Way, control candidate) {
	for _, store := range stores {
		if !s.says(way, store.code) {
			continue
		}
		secret := s.World.Mark()
		for _, actor := range []*fixture.Person{s.World.Stranger, s.World.Anon} {
			t := s.call(way, actor, control.setup)
			path := t.Paths[0]
			if store.Store == Vault {
				path = withSecrets(path, s.secretNames(way, path), secret)
			} else {
				path.Given = append(slices.Clip(path.Given), fmt.Sprintf(store.plant, fixture.Quote(secret), numbers(path.Last())))
			}
			if e := s.through(ctx, t, path); way.open(actor) && strings.Contains(strings.Join(e.Answer, " "), secret) {
				e.Secret, e.Store, e.Touches, e.Extra = secret, store.Store, nil, true
				found.add(e)
			}
		}
	}
}

// numbers gives those that a call sends, and one more, as an array.
func numbers(m act.Move) string {
	all := []string{"-1"}
	for _, arg := range m.Args {
		if strings.HasPrefix(arg.Type.Base, "int") && arg.Type.Category == "N" {
			all = append(all, "("+arg.Value.SQL+")::int8")
		}
	}
	return "array[" + strings.Join(all, ", ") + "]"
}

// secretNames gives the names that a call may ask the Vault for, and one that it cannot know.
func (s *Search) secretNames(way *Way, path act.Path) []string {
	var names []string
	for _, term := range way.Clues.Terms {
		if term.Kind == refs.Column && term.Relation.Schema == "vault" && term.Name == "name" {
			names = append(names, way.Clues.Constants(term)...)
		}
	}
	return ordered.Distinct(slices.Concat(names, texts(path.Last()), []string{s.World.Mark()}))
}

// texts gives those that a call sends.
func texts(m act.Move) (sent []string) {
	for _, arg := range m.Args {
		if arg.Type.Category == "S" {
			sent = append(sent, arg.Value.Text)
		}
	}
	return sent
}

func withSecrets(path act.Path, names []string, secret string) act.Path {
	for _, name := range names {
		path.Given = append(slices.Clip(path.Given), "delete from vault.secrets where name = "+fixture.Quote(name),
			fmt.Sprintf("select vault.create_secret(%s, %s)", fixture.Quote(secret), fixture.Quote(name)))
	}
	return path
}
