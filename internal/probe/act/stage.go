// Package act runs requests on the marked rows as Supabase's API would, and says what was answered and what changed.
// It judges nothing. Each path of requests is undone at once, and only the session that it is given is touched.
package act

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/supabase/project"
)

// DefaultTimeout is how long one statement may run.
const DefaultTimeout = 10 * time.Second

// Options are how a stage is set. The zero value works.
type Options struct {
	Project  project.Config
	Timeout  time.Duration // for one statement
	Progress func(string)
}

// Stage is a world in a session, with an observer on its tables.
type Stage struct {
	World     *fixture.World
	Schemas   []string                   // those that the API serves, of which the first is the default
	Assumed   bool                       // nothing says which those are, so they are the usual ones
	Unwatched map[*catalog.Relation]bool // the tables on which the observer could not be set
	HookRoles []string                   // the database roles that a new token may name in place of its user's usual one

	Deadline time.Time // after which nothing is run; zero for none

	layers       *conn.Layers
	outbound     func(error) bool
	extraPath    []string
	preRequest   *catalog.Function
	preamble     []string // what every script needs first
	tokensChange bool     // the project goes by something that a new token could say otherwise
	deferred     bool     // constraints wait for the commit, so a request has to call them in
	tables       map[uint32]*owners.Table
	counters     map[*catalog.Relation][]uint32 // the parts and indexes of each table, whose scans the server counts
	source       string                         // all the project's names and code
	answers      map[[sha256.Size]byte]Result   // by the statements that gave them
	described    map[string]string
	err          error
}

//go:embed observer.sql
var observerSQL string

// Set makes the marked rows, and sets the observer on the tables.
func Set(ctx context.Context, session *conn.Session, model *owners.Model, options Options) (*Stage, error) {
	s := &Stage{
		layers: conn.NewLayers(session), outbound: session.Outbound,
		tables: map[uint32]*owners.Table{}, Unwatched: map[*catalog.Relation]bool{}, described: map[string]string{},
	}
	c := model.Book.Catalog
	if err := s.begin(ctx, cmp.Or(options.Timeout, DefaultTimeout)); err != nil {
		return nil, err
	}
	if err := s.readAPI(ctx, c, options.Project); err != nil {
		return nil, fmt.Errorf("read the API's settings: %w", err)
	}
	if s.preamble = sessionUser(c); len(s.preamble) > 0 {
		if _, err := session.Exec(ctx, strings.Join(s.preamble, ";\n")); err != nil {
			return nil, fmt.Errorf("stand in for session_user: %w", err)
		}
	}
	progress := options.Progress
	if progress == nil {
		progress = func(string) {}
	}
	auth := fixture.Auth{
		Hook: findHook(c, options.Project.TokenHook), Outside: len(options.Project.ThirdParty) > 0, TextIDs: hasTextIDs(options.Project),
	}
	var err error
	if s.World, err = fixture.Build(ctx, s.layers, model, auth, progress); err != nil {
		return nil, err
	}
	s.source = sourceOf(c)
	s.HookRoles = hookRoles(model.Book, s.World.Hook())
	s.tokensChange = s.World.Hook() != nil || slices.ContainsFunc(model.Book.All().Terms, refs.Term.InMetadata)
	return s, nil
}

// Watch sets the observer on the tables. It comes after the last row is made, and before the first request.
func (s *Stage) Watch(ctx context.Context) error {
	c := s.World.Model.Book.Catalog
	if slices.ContainsFunc(c.Relations, defers) {
		settle := strings.Join(callIn, "; ")
		if _, failure := s.exec(ctx, settle); failure == nil {
			_, s.err = s.layers.Bare(ctx).Exec(ctx, settle)
			s.deferred = true
		}
	}
	services := []string{catalog.AuthUsers, catalog.StorageObjects, catalog.StorageBuckets, catalog.RealtimeMessages}
	var oids []string
	for _, r := range c.Relations {
		watched := !r.Platform || slices.Contains(services, r.Object()) || r.IsTable() && s.World.Model.Of(r).Account()
		if r.IsTable() && watched {
			s.tables[r.OID] = s.World.Model.Of(r)
			if r.Parent == nil {
				oids = append(oids, fmt.Sprint(r.OID))
			}
		}
	}
	setup := strings.NewReplacer("TABLES", strings.Join(oids, ","), "MARKS", fixture.MarkPattern).Replace(observerSQL)
	results, err := s.layers.Bare(ctx).PgConn().Exec(ctx, fixture.Quietly(setup)+"; show pgassay.unwatched").ReadAll()
	if err != nil {
		return fmt.Errorf("watch the tables: %w", cmp.Or(s.err, err))
	}
	failed := strings.Fields(string(results[len(results)-1].Rows[0][0]))
	for _, r := range c.Relations {
		s.Unwatched[r] = slices.Contains(failed, fmt.Sprint(r.Root().OID))
	}
	return cmp.Or(s.err, s.findCounters(ctx))
}

func defers(relation *catalog.Relation) bool {
	waits := func(t *catalog.Trigger) bool { return strings.Contains(t.Definition, "INITIALLY DEFERRED") }
	return slices.ContainsFunc(relation.ForeignKeys, func(k *catalog.ForeignKey) bool { return k.Deferrable }) ||
		slices.ContainsFunc(relation.Triggers, waits)
}

// begin checks that the session's role can observe and act.
func (s *Stage) begin(ctx context.Context, timeout time.Duration) error {
	var role string
	var observes, acts bool
	err := s.layers.Bare(ctx).QueryRow(ctx, `select rolname, rolsuper or rolbypassrls,
		(select count(*) = 2 from pg_catalog.pg_roles api
		 where rolname in ('anon', 'authenticated') and pg_catalog.pg_has_role(api.oid, 'member'))
		from pg_catalog.pg_roles where rolname = current_user`).Scan(&role, &observes, &acts)
	if err != nil {
		return err
	}
	if !observes || !acts {
		return fmt.Errorf("role %s must bypass row level security and be a member of anon and authenticated; connect as postgres", role)
	}
	// On so few rows a query takes longer to plan than to run, so each of a function's is planned once.
	_, err = s.layers.Bare(ctx).Exec(ctx, fmt.Sprintf(`set local statement_timeout = %d; set local client_min_messages = error;
		set local jit = off; set local plan_cache_mode = force_generic_plan`, timeout.Milliseconds()))
	return err
}

// readAPI takes PostgREST's settings from the project's config, and then from the role authenticator, which has the last word.
func (s *Stage) readAPI(ctx context.Context, c *catalog.Catalog, config project.Config) error {
	var schemas, path, preRequest string
	err := s.layers.Bare(ctx).QueryRow(ctx, `with settings as (
		  select split_part(setting, '=', 1) as name, substr(setting, strpos(setting, '=') + 1) as value
		  from pg_catalog.pg_db_role_setting, unnest(setconfig) setting
		  where setrole = to_regrole('authenticator')
		    and setdatabase in (0, (select oid from pg_catalog.pg_database where datname = current_database())))
		select coalesce(max(value) filter (where name = 'pgrst.db_schemas'), ''),
		       coalesce(max(value) filter (where name = 'pgrst.db_extra_search_path'), ''),
		       coalesce(max(value) filter (where name = 'pgrst.db_pre_request'), '') from settings`).Scan(&schemas, &path, &preRequest)
	list := func(stated string, otherwise ...[]string) []string {
		names := strings.FieldsFunc(stated, func(r rune) bool { return r == ',' || r == ' ' || r == '"' })
		for _, other := range otherwise {
			if len(names) == 0 {
				names = other
			}
		}
		return names
	}
	s.Schemas, s.Assumed = list(schemas, config.Schemas, []string{"public"}), schemas == "" && config.File == ""
	s.extraPath = list(path, config.ExtraSearchPath, []string{"public", "extensions"})
	s.preRequest = named(c, strings.ReplaceAll(preRequest, `"`, ""))
	return err
}

func named(c *catalog.Catalog, object string) *catalog.Function {
	schema, name, qualified := strings.Cut(object, ".")
	if !qualified {
		schema, name = "", object
	}
	if found := c.FunctionsNamed(schema, name); len(found) > 0 {
		return found[0]
	}
	return nil
}

// Serves reports whether the API serves a schema. Storage and Realtime have services of their own.
func (s *Stage) Serves(schema string) bool {
	return slices.Contains(s.Schemas, schema) || schema == "storage" || schema == "realtime"
}

// Finds reports whether the API finds a schema's functions by their bare names.
func (s *Stage) Finds(schema string) bool {
	return s.Serves(schema) || slices.Contains(s.extraPath, schema)
}

// Late reports whether the deadline has passed.
func (s *Stage) Late() bool { return !s.Deadline.IsZero() && time.Now().After(s.Deadline) }

// Err gives the error after which the session could not go on. From then on nothing is run.
func (s *Stage) Err() error { return s.err }

// Fatal keeps an error after which the session cannot go on, and reports whether there has been one.
func (s *Stage) Fatal(err error) bool {
	if s.err == nil {
		s.err = fixture.Fatal(err)
	}
	return s.err != nil
}
