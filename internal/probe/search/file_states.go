package search

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// fileStates gives the other states of the owner's file that some policies could tell apart.
func (s *Search) fileStates(u *Subject, op record.Op, clues *refs.Clues) (states []State) {
	name := refs.Col(u.Relation, "name")
	for _, path := range s.otherPaths(u, op) {
		if path.Text != u.Row.Values["name"].Text {
			states = append(states, State{setting(u.Row, "name", path)})
		}
	}
	// Where a policy goes by how a path starts, a folder may start like the stranger's, as 12 does like 1.
	key := u.Bucket.segments[0].Term
	byStart := key.Kind == refs.Column && slices.Contains(clues.Compared(name, refs.Column), key)
	if byStart && u.theirs != nil && key.Relation.Column(key.Name).Type.Base != "uuid" {
		folder, _, _ := strings.Cut(u.theirs.Values["name"].Text, "/")
		one := setting(u.Row, "name", fixture.Literal(folder+"0/file.png"))
		one.Alike = true
		states = append(states, State{one})
	}
	for _, pair := range clues.Tests {
		if pair[0].Kind == refs.Field && pair[0].Relation == u.Relation && pair[1].Kind == refs.Const && pair[1].Name != "true" {
			value := u.Row.Amended(pair[0].Name, pair[0].Key, strings.ReplaceAll(pair[1].Name, "%", "x"))
			states = append(states, State{setting(u.Row, pair[0].Name, value)})
		}
	}
	takesServers := func(p *catalog.Policy) bool { return noUploader.MatchString(p.Using) } // a file that it stored has no uploader
	if op != record.Insert && slices.ContainsFunc(u.Admitting(op), takesServers) {
		states = append(states, State{{Row: u.Row, Column: "owner", Values: uploader(u.Relation, s.World.Anon)}})
	}
	return states
}

// listed reports whether a term is a column that takes one of a few values. A folder that is named by one is nobody's.
func (s *Search) listed(term refs.Term) bool {
	t := s.model.Of(term.Relation)
	return term.Kind == refs.Column && t != nil && len(s.model.Choices(t, t.Column(term.Name))) > 0
}

var noUploader = regexp.MustCompile(`\bowner(_id)? IS NULL`)

// otherPaths gives the paths that each policy for an operation expects on its own, and those that fit the patterns in it.
func (s *Search) otherPaths(u *Subject, op record.Op) (paths []fixture.Value) {
	usual, name := u.Row.Values["name"], refs.Col(u.Relation, "name")
	first := name
	first.Part = 1
	for _, policy := range u.Admitting(op) {
		alone := *u
		alone.Bucket = &Bucket{ID: u.Bucket.ID, policies: []*catalog.Policy{policy}}
		s.layOut(alone.Bucket, u.Relation)
		covered := strings.HasPrefix(u.Bucket.Layout, alone.Bucket.Layout) && u.Bucket.whole.Kind == 0
		if alone.Bucket.Foldered && !covered && !strings.HasPrefix(alone.Bucket.Layout, "*") {
			values, _ := s.filed(&alone, s.World.Owner, "other")
			paths = append(paths, values["name"])
		}
		for _, column := range s.book.Policy(policy).Compared(name, refs.Column) { // each table that lists whole paths
			row := s.World.Has(s.model.Of(column.Relation), s.World.Owner)
			if u.Bucket.whole.Kind != 0 && row != nil && row.Table.LinkOn(column.Name) == nil && len(row.Values.Only(column.Name).Marks()) > 0 {
				paths = append(paths, row.Values[column.Name])
			}
		}
		for _, folder := range s.book.Policy(policy).Constants(first) {
			if !strings.HasPrefix(usual.Text, folder+"/") {
				paths = append(paths, fixture.Literal(folder+"/file.png"))
			}
		}
		paths = append(paths, u.renamings(policy)...)
		for _, pattern := range s.book.Policy(policy).Constants(name) {
			if folder, _, isLike := strings.Cut(pattern, "/%"); isLike && folder != "" && !strings.Contains(folder, "%") {
				if op == record.Select || op == record.Insert { // such a folder is commonly for stock files, or a drop box
					continue
				}
				paths = append(paths, fixture.Literal(folder+"/file.png"))
			} else if ending := fixture.Matching(pattern); len(ending) > 0 && !strings.HasPrefix(pattern, "^") {
				paths = append(paths, joined("", usual, fixture.Literal(ending[0])))
			}
		}
	}
	for _, extension := range u.Bucket.extensions()[1:] {
		paths = append(paths, joined(".", usual, fixture.Literal(extension)))
	}
	return ordered.Distinct(paths)
}

var fileName, countsFolders = regexp.MustCompile(`= '([\w-]*\.\w+)'`), regexp.MustCompile(`array_length\(|cardinality\(`)

// renamings gives the owner's file under each name or ending that a policy asks for, and one folder deeper if it counts those.
func (u *Subject) renamings(policy *catalog.Policy) (paths []fixture.Value) {
	usual, code := u.Row.Values["name"], policy.Using+" "+policy.WithCheck
	for _, match := range fileName.FindAllStringSubmatch(code, maxEdits) {
		if name := match[1]; strings.HasPrefix(name, ".") {
			paths = append(paths, joined("", usual, fixture.Literal(name)))
		} else if name != u.Bucket.ID {
			paths = append(paths, fixture.Literal(path.Join(path.Dir(usual.Text), name)))
		}
	}
	if countsFolders.MatchString(code) {
		paths = append(paths, joined("/", usual, fixture.Literal("file.png")))
	}
	return paths
}

// astray gives paths at which the stranger might upload into the owner's folder with a part of their own in it.
func (u *Subject) astray(path fixture.Value) []fixture.Value {
	paths := []fixture.Value{joined("/", path, u.theirDraft["name"])} // a policy may look for their id anywhere
	folder, _, _ := strings.Cut(path.Text, "/")
	if _, rest, _ := strings.Cut(u.theirDraft["name"].Text, "/"); len(u.Bucket.segments) > 1 && u.Bucket.segments[0].Kind == refs.Column {
		paths = append(paths, fixture.Literal(folder+"/"+rest))
	}
	return paths
}
