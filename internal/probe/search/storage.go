package search

import (
	"cmp"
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
	segments []refs.Term       // what each folder of a path stands for
	whole    refs.Term         // the column that holds a whole path, if one does
	named    bool              // a file is named after its user
	ending   string            // what follows the last of the segments, when that is no folder, as a LIKE pattern
	row      *fixture.Row      // when the world had to make it
}

// maxFolders bounds the depth of a path.
const maxFolders = 8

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

// layOut works out a bucket's paths from what its policies compare each folder with. Left to itself, the first is the user's id.
func (s *Search) layOut(b *Bucket, objects *catalog.Relation) {
	for _, policy := range b.policies {
		for _, pair := range s.book.Policy(policy).Pairs {
			own, other := pair[0], pair[1]
			if own.Relation != objects {
				continue
			}
			b.ByOwner = b.ByOwner || strings.HasPrefix(own.Name, "owner") && other.Kind == refs.Me
			if own.Part == refs.FileName && other.Kind == refs.Me {
				b.named, b.Foldered = true, true
			}
			t := s.model.Of(other.Relation)
			idleColumn := other.Kind == refs.Column && (t == nil || t.Platform || s.listed(other))
			idleConstant := other.Kind == refs.Const && (own.Part == 0 || hints.Shared.In(other.Name))
			inPath := own.Name == "name" && own.Part >= 0 && own.Part <= maxFolders
			if !inPath || idleColumn || idleConstant {
				continue
			}
			b.Foldered = b.Foldered || other.Kind != refs.Const
			if own.Part == 0 && t != nil && t.LinkOn(other.Name) == nil && !inKey(t, other.Name) {
				if kind := t.Column(other.Name).Type; kind.Category == "S" { // a list of paths starts with none
					b.whole = other
				}
				continue
			}
			at := max(own.Part, 1) - 1
			if match := leadingFolders.FindStringSubmatch(s.code(policy)); own.Part == 0 && match != nil {
				for _, folder := range strings.Split(match[1], "/") {
					b.expect(at, refs.Term{Kind: refs.Const, Name: folder})
					at++
				}
			}
			if match := nameEnding.FindStringSubmatch(s.code(policy)); own.Part == 0 && match != nil {
				b.ending = match[1]
			}
			b.expect(at, other)
		}
	}
	if len(b.segments) == 0 {
		b.segments = []refs.Term{{Kind: refs.Me}}
	}
	for _, segment := range b.segments {
		plain := map[refs.Kind]string{0: "*", refs.Const: segment.Name, refs.Me: "<user>"}
		b.Layout += cmp.Or(plain[segment.Kind], "<"+segment.Name+">") + "/"
	}
}

// leadingFolders finds the folders that some code puts before a value to make the start of a path.
var leadingFolders = regexp.MustCompile(`'\^?([\w-]+(?:/[\w-]+)*)/(?:'(?:::text)?\s*(?:\|\||,)|%[sI])`)

// nameEnding finds what some code puts after a value to make the rest of a file's name.
var nameEnding = regexp.MustCompile(`\|\|\s*'([._-][^'/]*)'`)

// expect notes what one folder of a bucket's paths stands for, unless something more telling is known of it.
func (b *Bucket) expect(at int, folder refs.Term) {
	preference := []refs.Kind{0, refs.Const, refs.Claim, refs.Column, refs.Me}
	b.segments = append(b.segments, make([]refs.Term, max(0, at+1-len(b.segments)))...)
	if slices.Index(preference, folder.Kind) > slices.Index(preference, b.segments[at].Kind) {
		b.segments[at] = folder
	}
}

// code gives the text of a policy, and of the functions that it calls.
func (s *Search) code(policy *catalog.Policy) string {
	code := policy.Using + " " + policy.WithCheck
	for _, f := range s.book.Policy(policy).Calls {
		code += " " + f.Definition
	}
	return code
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

// filed gives the values of a person's file, and the rows that its path refers to.
func (s *Search) filed(u *Subject, person *fixture.Person, name string) (fixture.Values, []*fixture.Row) {
	needs := []*fixture.Row{u.Bucket.row, s.World.Has(s.model.Users, person)}
	var parts []fixture.Value
	for _, segment := range u.Bucket.segments {
		value := fixture.Literal(cmp.Or(segment.Name, "folder"))
		switch row := s.World.Has(s.model.Of(segment.Relation), person); {
		case segment.Kind == refs.Me:
			value = fixture.Literal(person.Sub)
		case segment.Kind == refs.Claim:
			value = fixture.Literal(s.World.Claim(person, segment))
		case row != nil && row.Values[segment.Name].Text != "" && row.Values[segment.Name].SQL != "":
			value, needs = row.Values[segment.Name], append(needs, row)
		}
		parts = append(parts, value)
	}
	if u.Bucket.named { // the folder keeps the two files of a person apart
		parts, name = append(parts, fixture.Literal(name)), person.Sub
	} else {
		name += "-" + s.World.Mark()
	}
	path := joined("/", append(parts, fixture.Literal(name+"."+u.Bucket.extensions()[0]))...)
	if u.Bucket.ending != "" {
		path = joined("", joined("/", parts...), fixture.Literal(strings.Replace(u.Bucket.ending, "%", name, 1)))
	}
	metadata := fixture.Literal(`{"size": 1, "mimetype": "image/png"}`)
	return fixture.Values{"bucket_id": fixture.Literal(u.Bucket.ID), "name": path, "metadata": metadata}.With(uploader(u.Relation, person)), needs
}

// joined gives some values as one text.
func joined(separator string, parts ...fixture.Value) fixture.Value {
	var texts, expressions []string
	for _, part := range parts {
		texts, expressions = append(texts, part.Text), append(expressions, part.SQL)
	}
	whole := fixture.Literal(strings.Join(texts, separator))
	if slices.ContainsFunc(expressions, func(sql string) bool { return !strings.HasPrefix(sql, "'") }) {
		whole.SQL = fmt.Sprintf("concat_ws(%s, %s)", fixture.Quote(separator), strings.Join(expressions, ", "))
	}
	return whole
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
