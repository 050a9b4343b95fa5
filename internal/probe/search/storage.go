package search

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// Bucket is a storage bucket, and how its policies expect files to be named.
type Bucket struct {
	ID       string
	Public   bool
	Assumed  bool   // no migration makes it, so its name says whether it is public
	Foldered bool   // a policy goes by the path
	ByOwner  bool   // a policy goes by the uploader
	Layout   string // the path, for a person

	policies []*catalog.Policy // those that name it, or name no bucket
	segments []segment         // of a path, between its slashes
	closed   bool              // the last of those is the file's own name
	whole    refs.Term         // the column that holds a whole path, if one does
	named    bool              // a file is named after its user
	row      *fixture.Row      // when the world had to make it
}

var fileExtension = regexp.MustCompile(`(?:extension\([a-z.]*name\)\)? = (?:ANY \(ARRAY\[)?'|name\)? ~~\*? '%\.)(\w+)'`)

// buckets gives a subject for each bucket that exists or that a policy names.
func (s *Search) buckets(ctx context.Context, objects *catalog.Relation) []*Subject {
	column, t := refs.Col(objects, "bucket_id"), s.model.Of(objects)
	const query = "select id, coalesce(public, false) from storage.buckets where id !~ %s order by id"
	rows, err := s.Stage.Ask(ctx, fmt.Sprintf(query, fixture.Quote(fixture.MarkPattern)))
	if err != nil {
		return []*Subject{{Relation: objects, Table: t, Gap: "its buckets could not be read: " + err.Error()}}
	}
	existing := map[string]bool{}
	var ids []string
	for _, fields := range rows {
		ids, existing[string(fields[0])] = append(ids, string(fields[0])), string(fields[1]) == "t"
	}
	if ids = ordered.Distinct(append(ids, s.book.Relation(objects).Constants(column)...)); len(ids) == 0 {
		ids = []string{fixture.MarkPrefix}
	}
	var subjects []*Subject
	for _, id := range ids {
		public, exists := existing[id]
		b := &Bucket{ID: id, Public: public || !exists && hints.PublicFile.In(id), Assumed: !exists}
		for _, policy := range objects.Policies {
			if s.mayHold(ctx, objects, policy, id) {
				b.policies = append(b.policies, policy)
			}
		}
		s.layOut(b, objects)
		u := &Subject{Relation: objects, Table: t, Bucket: b}
		if err := s.stock(ctx, u); err != nil && !s.Stage.Fatal(err) {
			u.Row, u.Gap = nil, fmt.Sprintf("bucket %q could not be given a file: %s", id, s.Stage.Describe(err))
		}
		subjects = append(subjects, u)
	}
	return subjects
}

// mayHold reports whether a policy may hold in a bucket. One that names other buckets may too, as through an OR without its brackets.
// The planner tells: it gives up on a condition that the bucket alone makes false.
func (s *Search) mayHold(ctx context.Context, objects *catalog.Relation, policy *catalog.Policy, id string) bool {
	named := s.book.Policy(policy).Constants(refs.Col(objects, "bucket_id"))
	others := objects.ColumnList(slices.DeleteFunc(columnNames(objects), func(name string) bool { return name == "bucket_id" }))
	return len(named) == 0 || slices.ContainsFunc([]string{policy.Using, policy.WithCheck}, func(condition string) bool {
		if !strings.Contains(condition, "bucket_id") || oneBucket.MatchString(condition) {
			return condition != "" && slices.Contains(named, id)
		}
		const query = "explain (format json) select from (select %s::text as bucket_id, %s from %s) objects where %s"
		plan, err := s.Stage.Ask(ctx, fmt.Sprintf(query, fixture.Quote(id), others, objects.SQL, condition))
		var roots []struct {
			Plan struct {
				Filter string `json:"One-Time Filter"`
			}
		}
		return err != nil || json.Unmarshal(plan[0][0], &roots) != nil || firstOf(roots).Plan.Filter != "false"
	})
}

// oneBucket matches a condition that starts by asking for one bucket, and can only narrow that.
var oneBucket = regexp.MustCompile(`^\(bucket_id = '[^']*'::text\)$|^\(\(bucket_id = '[^']*'::text\) AND `)

// extensions gives those that a bucket's policies ask of a file's name, or else a usual one.
func (b *Bucket) extensions() []string {
	var all []string
	for _, policy := range b.policies {
		for _, match := range fileExtension.FindAllStringSubmatch(policy.Using+policy.WithCheck, -1) {
			all = ordered.Add(all, match[1])
		}
	}
	if len(all) == 0 {
		return []string{"png"}
	}
	return all
}

func (s *Search) newBucket(ctx context.Context, id string) (*fixture.Row, error) {
	values := fixture.Values{"id": fixture.Literal(id), "name": fixture.Literal(id)}
	return s.World.Extra(ctx, s.model.Of(s.book.Catalog.Relation(catalog.StorageBuckets)), s.World.Owner, values)
}

// furnishBuckets gives storage.buckets a private bucket, which an update makes public.
func (s *Search) furnishBuckets(ctx context.Context, u *Subject) (err error) {
	id := fixture.Literal(s.World.Mark())
	u.draft, u.edits = fixture.Values{"id": id, "name": id}, []fixture.Values{{"public": fixture.Literal("true")}}
	u.Row, err = s.newBucket(ctx, s.World.Mark())
	return err
}

// stock gives a bucket a file of the owner's and one of the stranger's.
func (s *Search) stock(ctx context.Context, u *Subject) (err error) {
	b := u.Bucket
	if b.Assumed {
		if b.row, err = s.newBucket(ctx, b.ID); err != nil {
			return err
		}
	}
	file := func(person *fixture.Person) (*fixture.Row, fixture.Values, error) {
		values, needs := s.filed(u, person, "file")
		if held := s.World.Has(s.model.Of(b.whole.Relation), person); held != nil && held.Values[b.whole.Name].Text != "" {
			values["name"], needs = held.Values[b.whole.Name], append(needs, held)
		}
		row, err := s.World.Extra(ctx, u.Table, person, values)
		if err == nil {
			row.Needs = append(row.Needs, needs...)
		}
		draft, _ := s.filed(u, person, "upload")
		return row, draft, err
	}
	if u.Row, u.draft, err = file(s.World.Owner); err != nil {
		return err
	}
	u.theirs, u.theirDraft, err = file(s.World.Stranger)
	u.edits = []fixture.Values{{"metadata": fixture.Literal(`{"size": 2, "mimetype": "image/png"}`)}}
	if u.Relation.Column("version") != nil { // for a policy that tests the metadata
		u.edits = append(u.edits, fixture.Values{"version": fixture.Literal("2")})
	}
	return err
}

// uploader gives the columns in which the storage service puts whoever sent a file.
func uploader(objects *catalog.Relation, person *fixture.Person) fixture.Values {
	values := fixture.Values{}
	for name, id := range map[string]string{"owner": person.ID, "owner_id": person.Sub} {
		if objects.Column(name) != nil {
			if values[name] = fixture.Literal(id); id == "" {
				values[name] = fixture.Null
			}
		}
	}
	return values
}

// operations are what Storage calls the requests that come to each statement, the commonest first.
var operations = map[record.Op][]string{
	record.Select: {"object.get_authenticated", "object.list", "object.sign", "object.get_authenticated_info"},
	record.Insert: {"object.upload"}, record.Update: {"object.upload_update"}, record.Delete: {"object.delete", "object.delete_many"},
}

// serviceClaims gives the settings with which Storage or Realtime sends an operation, once for each that a policy can tell apart.
func (s *Search) serviceClaims(u *Subject, op record.Op, actor *fixture.Person, row fixture.Values) []fixture.Claims {
	switch {
	case u.Topic != "":
		return []fixture.Claims{{refs.Setting + "/realtime.topic": row["topic"].Text}}
	case !u.Relation.Platform:
		return []fixture.Claims{nil}
	}
	names := operations[op][:1]
	if term := (refs.Term{Kind: refs.Claim, Name: refs.Operation}); s.book.Relation(u.Relation).Names(term) {
		names = operations[op]
	}
	var all []fixture.Claims
	for _, name := range names {
		all = append(all, fixture.Claims{
			refs.Operation: "storage." + name, refs.Setting + "/request.jwt.claim.sub": actor.Sub,
			refs.Setting + "/storage.allow_delete_query": "true",
		})
	}
	return all
}
