package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// segment is one folder of a path, or the file's name.
type segment struct {
	refs.Term        // what it stands for
	form      string // the text around that, in which refs.Slot marks its place
}

// around gives the segment's text for a value.
func (g segment) around(value fixture.Value) fixture.Value {
	before, after, _ := strings.Cut(g.form, refs.Slot)
	return joined("", fixture.Literal(before), value, fixture.Literal(strings.ReplaceAll(after, refs.Slot, "x")))
}

// maxFolders bounds the depth of a path.
const maxFolders = 8

// layOut works out a bucket's paths from the patterns that its policies match them with, and from what they compare each folder with.
// Left to itself, the first is the user's id.
func (s *Search) layOut(b *Bucket, objects *catalog.Relation) {
	for _, policy := range b.policies {
		clues := s.book.Policy(policy)
		for _, shape := range clues.Shapes {
			b.follow(shape, len(b.policies) == 1)
		}
		for _, pair := range clues.Pairs {
			if pair[0].Relation == objects {
				s.heed(b, pair[0], pair[1], clues.Shapes)
			}
		}
	}
	if len(b.segments) == 0 {
		b.segments = []segment{{Term: refs.Term{Kind: refs.Me}}}
	}
	for i, g := range b.segments {
		if g.Kind == 0 && g.form != "" { // any value will do
			b.segments[i].Kind, g.Kind = refs.Me, refs.Me
		}
		plain := map[refs.Kind]string{0: "*", refs.Const: g.Name, refs.Me: "<user>"}
		b.Layout += g.around(fixture.Literal(cmp.Or(plain[g.Kind], "<"+g.Name+">"))).Text + "/"
	}
	if b.closed {
		b.Layout = strings.TrimSuffix(b.Layout, "/")
	}
}

// follow notes the folders of a path that fits a shape, and the file's name too if no other policy may want another.
func (b *Bucket) follow(shape refs.Shape, alone bool) {
	slots := shape.Slots[:]
	texts := strings.Split(strings.TrimSuffix(firstOf(fixture.Matching(shape.Pattern)), "/"), "/")
	if len(texts) > maxFolders || texts[0] == "" {
		return
	}
	b.Foldered = true
	if named := strings.HasSuffix(shape.Pattern, "$"); named && alone && len(texts) >= len(b.segments) {
		b.closed = true
	} else if named {
		texts = texts[:len(texts)-1]
	}
	for at, text := range texts {
		if n := strings.Count(text, refs.Slot); n == 0 {
			b.expect(at, segment{Term: refs.Term{Kind: refs.Const, Name: text}})
		} else if n <= len(slots) {
			b.expect(at, segment{slots[0], text})
			slots = slots[n:]
		}
	}
}

// heed notes that a policy with some shapes compares a file's column, or one folder of its path, with something.
func (s *Search) heed(b *Bucket, own, other refs.Term, shapes []refs.Shape) {
	b.ByOwner = b.ByOwner || strings.HasPrefix(own.Name, "owner") && other.Kind == refs.Me
	if own.Part == refs.FileName && other.Kind == refs.Me {
		b.named, b.Foldered = true, true
	}
	t := s.model.Of(other.Relation)
	idleColumn := other.Kind == refs.Column && (t == nil || t.Platform || s.listed(other))
	idleConstant := other.Kind == refs.Const && (own.Part == 0 || hints.Shared.In(other.Name))
	inPath := own.Name == "name" && own.Part >= 0 && own.Part <= maxFolders
	spelt := own.Part == 0 && slices.ContainsFunc(shapes, func(shape refs.Shape) bool { return slices.Contains(shape.Slots[:], other) })
	if !inPath || idleColumn || idleConstant || spelt {
		return
	}
	b.Foldered = b.Foldered || other.Kind != refs.Const
	if own.Part > 0 || t == nil || t.LinkOrKey(other.Name) {
		b.expect(max(own.Part, 1)-1, segment{Term: other})
	} else if t.Column(other.Name).Type.Category == "S" { // a list of paths starts with none
		b.whole = other
	}
}

// expect notes what one segment of a bucket's paths stands for, unless something more telling is known of it.
func (b *Bucket) expect(at int, g segment) {
	preference := []refs.Kind{0, refs.Const, refs.Claim, refs.Column, refs.Me}
	b.segments = append(b.segments, make([]segment, max(0, at+1-len(b.segments)))...)
	known := &b.segments[at]
	if slices.Index(preference, g.Kind) > slices.Index(preference, known.Kind) {
		known.Term = g.Term
	}
	known.form = cmp.Or(known.form, g.form)
}

// filed gives the values of a person's file, and the rows that its path refers to.
func (s *Search) filed(u *Subject, person *fixture.Person, name string) (fixture.Values, []*fixture.Row) {
	needs := []*fixture.Row{u.Bucket.row, s.World.Has(s.model.Users, person)}
	var parts []fixture.Value
	for _, g := range u.Bucket.segments {
		value := fixture.Literal(cmp.Or(g.Name, "folder"))
		switch row := s.World.Has(s.model.Of(g.Relation), person); {
		case g.Kind == refs.Me:
			value = fixture.Literal(person.Sub)
		case g.Kind == refs.Claim:
			value = fixture.Literal(s.World.Claim(person, g.Term))
		case row != nil && row.Values[g.Name].Text != "" && row.Values[g.Name].SQL != "":
			value, needs = row.Values[g.Name], append(needs, row)
		}
		parts = append(parts, g.around(value))
	}
	if u.Bucket.named { // the folder keeps the two files of a person apart
		parts, name = append(parts, fixture.Literal(name)), person.Sub
	} else {
		name += "-" + s.World.Mark()
	}
	path := joined("/", append(parts, fixture.Literal(name+"."+u.Bucket.extensions()[0]))...)
	if u.Bucket.closed {
		path = joined("/", parts...)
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
