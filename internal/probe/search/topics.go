package search

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// The constants that may come before a key and after it, as in 'room:', 'room:%:chat' and ':chat'.
var topicPrefix, topicSuffix = regexp.MustCompile(`'\^?([\w.-]+[:/_-])[%'(\[]`), regexp.MustCompile(`['%]([:/][\w.-]+)\$?'`)

// topics gives a subject for each shape of topic that the project broadcasts to, or that its policies may expect.
// Realtime lets somebody join a topic when they can read a message with that topic, and send when they can insert one.
func (s *Search) topics(ctx context.Context, messages *catalog.Relation) []*Subject {
	w, clues := s.World, s.book.Relation(messages)
	var pieces []string
	for _, policy := range messages.Policies {
		pieces = append(pieces, policy.Using+policy.WithCheck)
	}
	for _, f := range clues.Calls {
		pieces = append(pieces, f.Body)
	}
	code := strings.Join(pieces, "\n")
	var prefixes []string
	for _, match := range topicPrefix.FindAllStringSubmatch(code, -1) {
		prefixes = append(prefixes, match[1])
	}
	suffixes := []string{""}
	for _, match := range topicSuffix.FindAllStringSubmatch(code, -1) {
		suffixes = ordered.Add(suffixes, match[1])
	}
	keys := map[string]fixture.Value{"<user>": fixture.Literal(w.Owner.Sub)}
	var names []string
	for _, pair := range clues.Pairs {
		own, other := pair[0], pair[1]
		if own.Relation != messages || own.Name != "topic" {
			continue
		}
		if row := w.Has(s.model.Of(other.Relation), w.Owner); row != nil && other.Kind == refs.Column && row.Values[other.Name].Text != "" {
			keys["<"+other.Name+">"], names = row.Values[other.Name], append(names, "<"+other.Name+">")
		} else if other.Kind == refs.Me {
			names = append(names, "<user>")
		} else if other.Kind == refs.Const && own.Part == 1 {
			prefixes = append(prefixes, other.Name+":")
		} else if other.Kind == refs.Const && own.Part == 3 {
			suffixes = ordered.Add(suffixes, ":"+other.Name)
		}
		if own.Part > 1 && len(prefixes) == 0 {
			prefixes = []string{"room:"}
		}
	}
	shapes, topics, aired, impersonal := s.broadcasts(ctx)
	sent := len(shapes)
	if len(names) == 0 && sent == 0 {
		names = []string{"<user>"}
	}
	for _, name := range ordered.Distinct(names) {
		for _, prefix := range ordered.Distinct(append(prefixes, "")) {
			for _, suffix := range suffixes {
				if (prefix != "" || len(prefixes) == 0) && goTogether(pieces, prefix, suffix) {
					shapes = append(shapes, prefix+name+suffix)
					topics = append(topics, joined("", fixture.Literal(prefix), keys[name], fixture.Literal(suffix)))
				}
			}
		}
	}
	var subjects []*Subject
	for i, shape := range shapes {
		u := &Subject{Relation: messages, Table: s.model.Of(messages), Topic: shape, Carries: i < sent && !impersonal[topics[i].Text], Aired: aired[topics[i].Text]}
		repeated := slices.ContainsFunc(topics[:i], func(earlier fixture.Value) bool { return earlier.Text == topics[i].Text })
		if repeated || len(messages.Policies)+len(u.Aired) == 0 {
			continue
		}
		extension := firstOf(append(clues.Constants(refs.Col(messages, "extension")), "broadcast"))
		u.draft = fixture.Values{"topic": topics[i], "extension": fixture.Literal(extension)}
		if len(u.Aired) > 0 { // so that it is not taken for one that the project sent
			u.draft["private"] = fixture.Literal("true")
		}
		var err error
		if u.Row, err = w.Extra(ctx, u.Table, w.Owner, u.draft); err == nil {
			u.Row.Needs = append(u.Row.Needs, w.Holding(topics[i])...)
		}
		s.noteGap(u, err)
		subjects = append(subjects, u)
	}
	return subjects
}

// goTogether reports whether a suffix may follow a prefix: some policy or function has it, and has that prefix or none at all.
func goTogether(pieces []string, prefix, suffix string) bool {
	return suffix == "" || slices.ContainsFunc(pieces, func(code string) bool {
		own := strings.Contains(code, "'"+prefix) || strings.Contains(code, "'^"+prefix) || !topicPrefix.MatchString(code)
		return own && strings.Contains(code, suffix[1:])
	})
}

// broadcasts gives the topics to which the project's triggers sent something of the owner's while the rows were made.
// It also gives, by topic, the owner's values other than keys that went out on a public channel, and whether all that was sent
// is of rows that are nobody's.
func (s *Search) broadcasts(ctx context.Context) (shapes []string, topics []fixture.Value, aired map[string][]Cell, impersonal map[string]bool) {
	s.indexMarks()
	aired, impersonal = map[string][]Cell{}, map[string]bool{}
	rows, _ := s.Stage.Ask(ctx, `select topic, string_agg(payload::text, ' '), string_agg(payload::text, ' ') filter (where not private)
		from realtime.messages where payload::text ~* `+fixture.Quote(fixture.MarkPattern)+" group by 1 order by bool_and(private), 1")
	ours := func(mark string) bool {
		return slices.ContainsFunc(s.cells[mark], func(c Cell) bool { return c.Row.Person == s.World.Owner })
	}
	for _, fields := range rows {
		topic, marks := string(fields[0]), fixture.MarksIn(string(fields[0]))
		if slices.ContainsFunc(fixture.MarksIn(string(fields[1])), ours) && (len(marks) == 0 || ours(marks[0])) {
			shape := topic
			for _, mark := range marks {
				shape = strings.ReplaceAll(shape, mark, "<id>")
			}
			shapes, topics = append(shapes, shape), append(topics, fixture.Literal(topic))
			owned := func(c Cell) bool { return c.Row.Table.By != owners.Nobody }
			impersonal[topic] = !slices.ContainsFunc(s.ownersCells(string(fields[1])), owned)
			for _, c := range s.ownersCells(string(fields[2])) {
				if t := c.Row.Table; t.LinkOn(c.Column) == nil && !inKey(t, c.Column) {
					aired[topic] = append(aired[topic], c)
				}
			}
		}
	}
	return shapes, topics, aired, impersonal
}

// ownersCells gives the owner's cell in which each mark of a text began.
func (s *Search) ownersCells(text string) []Cell {
	var cells []Cell
	for _, mark := range ordered.Distinct(fixture.MarksIn(text)) {
		if held := s.cells[mark]; len(held) > 0 && held[0].Row.Person == s.World.Owner {
			cells = append(cells, held[0])
		}
	}
	return cells
}

// overhear has a visitor listen on a public channel. Realtime asks no policy there, so the observer reads in their place.
func (s *Search) overhear(ctx context.Context, u *Subject) *Effect {
	topic := u.draft["topic"]
	t := s.trial(u, record.TryRead, u.Row, act.Move{
		Actor: s.World.Anon, Role: act.Observer, Op: record.Select, Columns: []string{"payload"},
		Where: fixture.Values{"topic": topic, "private": fixture.Literal("false")},
	})
	t.Paths[0].Rows = nil
	for _, c := range u.Aired {
		t.Paths[0].Rows = append(t.Paths[0].Rows, c.Row)
	}
	e := s.send(ctx, t, t.Paths[0])
	e.Bypassed, e.Extra, e.Presented = true, true, s.ownersCells(topic.Text)
	return e
}

// ops gives the operations that a subject's service can send.
func (u *Subject) ops() []record.Op {
	if u.Topic != "" {
		return Ops[:2]
	}
	return Ops
}
