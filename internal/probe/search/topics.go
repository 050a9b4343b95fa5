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
	channels := s.broadcasts(ctx)
	if len(names)+len(channels) == 0 {
		names = []string{"<user>"}
	}
	for _, name := range ordered.Distinct(names) {
		for _, prefix := range ordered.Distinct(append(prefixes, "")) {
			for _, suffix := range suffixes {
				if (prefix != "" || len(prefixes) == 0) && goTogether(pieces, prefix, suffix) {
					topic := joined("", fixture.Literal(prefix), keys[name], fixture.Literal(suffix))
					channels = append(channels, channel{shape: prefix + name + suffix, topic: topic})
				}
			}
		}
	}
	var subjects []*Subject
	for i, c := range channels {
		u := &Subject{Relation: messages, Table: s.model.Of(messages), Topic: c.shape, Carries: c.carries, Aired: c.aired}
		repeated := slices.ContainsFunc(channels[:i], func(earlier channel) bool { return earlier.topic.Text == c.topic.Text })
		if repeated || len(messages.Policies)+len(u.Aired) == 0 {
			continue
		}
		extension := firstOf(append(clues.Constants(refs.Col(messages, "extension")), "broadcast"))
		u.draft = fixture.Values{"topic": c.topic, "extension": fixture.Literal(extension)}
		if len(u.Aired) > 0 { // so that it is not taken for one that the project sent
			u.draft["private"] = fixture.Literal("true")
		}
		var err error
		if u.Row, err = w.Extra(ctx, u.Table, w.Owner, u.draft); err == nil {
			u.Row.Needs = append(u.Row.Needs, w.Holding(c.topic)...)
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

// channel is a topic that a subject stands for.
type channel struct {
	shape   string // as in room:<id>
	topic   fixture.Value
	carries bool   // the project sends somebody's rows there
	aired   []Cell // the owner's values, other than keys, that went out on the public channel of that name
}

// broadcasts gives the topics to which the project's triggers sent something of the owner's while the rows were made.
func (s *Search) broadcasts(ctx context.Context) (channels []channel) {
	s.indexMarks()
	rows, _ := s.Stage.Ask(ctx, `select topic, string_agg(payload::text, ' '), string_agg(payload::text, ' ') filter (where not private)
		from realtime.messages where payload::text ~* `+fixture.Quote(fixture.MarkPattern)+" group by 1 order by bool_and(private), 1")
	ours := func(mark string) bool {
		return slices.ContainsFunc(s.cells[mark], func(c Cell) bool { return c.Row.Person == s.World.Owner })
	}
	owned := func(c Cell) bool { return c.Row.Table.By != owners.Nobody }
	isKey := func(c Cell) bool { return c.Row.Table.LinkOrKey(c.Column) }
	for _, fields := range rows {
		topic, sent, public := string(fields[0]), string(fields[1]), string(fields[2])
		if marks := fixture.MarksIn(topic); slices.ContainsFunc(fixture.MarksIn(sent), ours) && (len(marks) == 0 || ours(marks[0])) {
			channels = append(channels, channel{
				shape: fixture.ReplaceMarks(topic, "<id>"), topic: fixture.Literal(topic),
				carries: slices.ContainsFunc(s.ownersCells(sent), owned), aired: slices.DeleteFunc(s.ownersCells(public), isKey),
			})
		}
	}
	return channels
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
