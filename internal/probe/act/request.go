package act

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

var methods = map[record.Op]string{
	record.Select: http.MethodGet, record.Insert: http.MethodPost, record.Update: http.MethodPatch, record.Delete: http.MethodDelete,
	record.Call: http.MethodPost,
}

func (m Move) method() string {
	if m.Op == record.Call && m.Relation != nil {
		return http.MethodGet
	}
	return methods[m.Op]
}

// resource gives the path under which PostgREST has what a move is sent to.
func (m Move) resource() string {
	if m.Relation == nil {
		return "/rpc/" + url.PathEscape(m.Function.Name)
	}
	return "/" + url.PathEscape(m.Relation.Name)
}

// Callable reports whether the API can call a function. It passes arguments by name, but for a lone one that takes the request's body.
func (s *Stage) Callable(f *catalog.Function) bool {
	unnamed := slices.ContainsFunc(f.Args, func(arg *catalog.Arg) bool { return arg.Name == "" && arg.Default == "" })
	takesBody := len(f.Args) == 1 && slices.Contains([]string{"json", "jsonb", "text", "xml", "bytea"}, f.Args[0].Type.Base)
	return s.Serves(f.Schema) && (!unnamed || takesBody)
}

// sendable reports whether the API can send a move.
func (s *Stage) sendable(m Move) bool {
	unfiltered := (m.Op == record.Update || m.Op == record.Delete) && (m.Blind || len(m.Where) == 0)
	switch {
	case m.ToAuth():
		return true
	case m.Relation == nil:
		return s.Callable(m.Function) && m.Role == ""
	}
	return s.Serves(m.Schema()) && !unfiltered && m.Relation.Parent == nil // PostgREST lists no partitions
}

// Requests gives the HTTP calls that make the moves of a path. It gives none when the API cannot send one of them.
func (s *Stage) Requests(ctx context.Context, path Path) []record.Request {
	var requests []record.Request
	for i, m := range path.Moves {
		if !s.sendable(m) {
			return nil
		}
		setup := s.Arrange(path)
		for j, earlier := range path.Moves[:i] { // a value may have been read on the way
			scene := s.Scene(earlier, j)
			setup = slices.Concat(setup, scene.Before, scene.Become, []string{scene.Statement}, scene.After)
		}
		r := record.Request{As: m.Actor.Sub, Method: m.method(), Headers: headers(m, s.World.Carried(m.Actor))}
		if m.Actor.Head == nil {
			r.As = catalog.Anon
		}
		values, where, err := s.encode(ctx, setup, m)
		if err != nil {
			return nil
		}
		r.Body, r.Path = values, "/rest/v1"+m.resource()
		if m.Schema() != s.Schemas[0] {
			profile := "Content-Profile"
			if r.Method == http.MethodGet {
				profile = "Accept-Profile"
			}
			r.Headers[profile] = m.Schema()
		}
		if m.Relation == nil {
			unnamed(&r, m)
		} else if m.Relation.Platform {
			toService(&r, m)
		} else if query := filter(m, where); query != "" {
			r.Path += "?" + query
		}
		requests = append(requests, r)
	}
	return requests
}

// encode has Postgres turn what a move writes, and what it filters by, into JSON. A time is cut to its day, so that runs agree.
func (s *Stage) encode(ctx context.Context, setup []string, m Move) (values json.RawMessage, where Cells, err error) {
	field := func(name string, value fixture.Value, kind *catalog.Type) string {
		sql := fmt.Sprintf("(%s)::%s", value.SQL, kind.BaseSQL)
		if kind.Category == "P" {
			sql = fmt.Sprintf("(%s)::text", value.SQL)
		} else if cmp.Or(kind.Element, kind).Category == "C" { // a body may give a composite as an object or as text, and a filter only as text
			sql += "::text"
		} else if strings.HasPrefix(kind.Base, "timestamp") {
			sql = "date_trunc('day', " + sql + ")"
		}
		return fmt.Sprintf("(%s, to_jsonb(%s))", fixture.Quote(name), sql)
	}
	object := func(fields []string) string {
		if len(fields) == 0 {
			return "'{}'"
		}
		return "(select jsonb_object_agg(name, value) from (values " + strings.Join(fields, ", ") + ") fields (name, value))"
	}
	var written, filtered []string
	for _, arg := range m.Args {
		written = append(written, field(arg.Name, arg.Value, arg.Type))
	}
	for _, name := range m.Values.Sent().Names() {
		written = append(written, field(name, m.Values[name], m.Relation.Column(name).Type))
	}
	for _, name := range m.Where.Sent().Names() {
		filtered = append(filtered, field(name, m.Where[name], m.Relation.Column(name).Type))
	}
	rows, err := s.Ask(ctx, append(setup, "select "+object(written)+", "+object(filtered))...)
	if err != nil {
		return nil, nil, err
	}
	if m.method() != http.MethodGet && m.Op != record.Delete {
		values = rows[0][0]
	}
	err = json.Unmarshal(rows[0][1], &where)
	return values, where, err
}

func filter(m Move, where Cells) string {
	query := url.Values{}
	if m.Op == record.Select && len(m.Columns) > 0 && len(m.Columns) < len(m.Relation.Columns) {
		query.Set("select", strings.Join(m.Columns, ","))
	}
	if f := m.Function; f != nil && f.ReturnsSet {
		query.Set("select", f.Name+"(*)")
	} else if f != nil {
		query.Set("select", f.Name)
	}
	for _, name := range m.Where.Sent().Names() {
		if value, known := where[name]; known {
			query.Set(name, "eq."+value)
		} else {
			query.Set(name, "is.null")
		}
	}
	return strings.NewReplacer("+", "%20", "%2C", ",").Replace(query.Encode())
}

func headers(m Move, carried fixture.Claims) map[string]string {
	all := map[string]string{}
	claims := carried.With(m.Claims)
	for _, path := range slices.Sorted(maps.Keys(claims)) {
		if name, ok := strings.CutPrefix(path, refs.Header+"/"); ok {
			all[name] = fmt.Sprint(claims[path])
		} else if name, ok := strings.CutPrefix(path, refs.Cookie+"/"); ok {
			all["Cookie"] = strings.TrimPrefix(fmt.Sprintf("%s; %s=%v", all["Cookie"], name, claims[path]), "; ")
		}
	}
	return all
}

// unnamed puts an argument that has no name in the body, as it stands.
func unnamed(r *record.Request, m Move) {
	var fields map[string]json.RawMessage
	if len(m.Args) == 1 && m.Args[0].Name == "" && json.Unmarshal(r.Body, &fields) == nil {
		if r.Body = fields[""]; !strings.HasPrefix(m.Args[0].Type.Base, "json") {
			r.Headers["Content-Type"] = "text/plain"
		}
	}
}

// toService turns a request into one for Auth, Storage or Realtime.
func toService(r *record.Request, m Move) {
	delete(r.Headers, "Accept-Profile")
	delete(r.Headers, "Content-Profile")
	cells := m.Where.With(m.Named, m.Values)
	body := func(format string, args ...any) { r.Body = fmt.Appendf(nil, format, args...) }
	quote := func(name string) []byte { raw, _ := json.Marshal(cells[name].Text); return raw } // strings always marshal
	if m.Op == record.Update {
		r.Method = http.MethodPut
	}
	switch m.Relation.Object() {
	case catalog.AuthUsers:
		r.Path = "/auth/v1/user"
		if body(`{"data":%s}`, cells["raw_user_meta_data"].Text); m.Op == record.Insert {
			r.As, r.Path = catalog.Anon, "/auth/v1/signup"
			body(`{"email":%s,"password":"any password","data":%s}`, quote("email"), cells["raw_user_meta_data"].Text)
		}
	case catalog.StorageBuckets:
		r.Path = strings.TrimSuffix("/storage/v1/bucket/"+url.PathEscape(m.Where["id"].Text), "/")
	case catalog.StorageObjects:
		file := func(v fixture.Values) string {
			return (&url.URL{Path: v["bucket_id"].Text + "/" + v["name"].Text}).EscapedPath()
		}
		r.Path, r.Body = "/storage/v1/object/"+file(cells), nil
		if _, moved := m.Values["name"]; moved && m.Op == record.Update {
			from, _ := json.Marshal(m.Named["name"].Text)
			r.Method, r.Path = http.MethodPost, "/storage/v1/object/move"
			body(`{"bucketId":%s,"sourceKey":%s,"destinationKey":%s}`, quote("bucket_id"), from, quote("name"))
		}
	default:
		r.Path = "/realtime/v1/websocket"
		private := m.Where["private"].Text != "false"
		if body(`{"event":"phx_join","topic":%s,"payload":{"config":{"private":%t}}}`, quote("topic"), private); m.Op == record.Insert {
			r.Path = "/realtime/v1/api/broadcast"
			body(`{"messages":[{"topic":%s,"event":"any","payload":{},"private":true}]}`, quote("topic"))
		}
	}
}
