package search

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// argument is one value that a function's argument is given.
type argument struct {
	value   fixture.Value
	own     func(*fixture.Person) fixture.Value // the caller's own in its place, where it is the owner's
	column  refs.Term                           // the one that it is taken from
	rows    []*fixture.Row
	stored  State // in which a row holds the value
	omitted bool
	listed  bool // it is a document inside an array
	hostile bool // no app would send it, so it is never the control
}

func (a argument) isNull() bool { return a.hostile && a.value.IsNull() }

// maxChoices bounds the values for one argument, besides the hostile ones.
const maxChoices = 7

// arguments lists the values for each of a function's arguments, the likeliest first.
func (s *Search) arguments(ctx context.Context, way *Way) [][]argument {
	if way.arguments != nil || way.Function == nil {
		return way.arguments
	}
	s.World.Afresh(sharedLane, func() {
		for i, arg := range way.Function.Args {
			all := s.valuesFor(ctx, way, refs.Argument(i), arg.Name, arg.Type)
			if strings.HasPrefix(arg.Type.Base, "json") {
				all = append(s.documents(ctx, way, i), all...)
			} else if cmp.Or(arg.Type.Element, arg.Type).Category == "C" {
				all = append(all, s.composites(ctx, way, i)...)
			}
			var kept []argument
			usual := 0
			for _, a := range all {
				if a.value.SQL == "" {
					a.value = fixture.Literal(a.value.Text)
				}
				again := slices.ContainsFunc(kept, func(k argument) bool { return k.value.SQL == a.value.SQL })
				if !again && a.hostile {
					kept = append(kept, a)
				} else if !again && usual < maxChoices {
					kept, usual = append(kept, a), usual+1
				}
			}
			// An argument that no column explains is best left to its default, but only a last one can be left out by place.
			byPlace := slices.ContainsFunc(way.Function.Args, func(a *catalog.Arg) bool { return a.Name == "" || a.Variadic })
			if arg.Default != "" && (!byPlace || i == len(way.Function.Args)-1) {
				at := 0
				if firstOf(kept).own != nil {
					at = 1
				}
				kept = slices.Insert(kept, at, argument{omitted: true})
			}
			way.arguments = append(way.arguments, append(kept, s.hostile(way, arg.Type)...))
		}
	})
	return way.arguments
}

var argumentPrefix = regexp.MustCompile(`^(_+|(p|v|in|arg|param|input|target|new|the|a)_)+|_(param|input|arg|in)$`)

// matched gives the columns that an argument stands for: by what the code pairs it with, or else by its name.
func (s *Search) matched(way *Way, term refs.Term, name string) []refs.Term {
	columns := ordered.Distinct(slices.Concat(way.Clues.Compared(term, refs.Column), way.Clues.Against(term, refs.Column)))
	if len(way.Clues.Against(term, refs.Me)) > 0 {
		columns = append(columns, refs.Col(s.model.Users.Relation, "id"))
	}
	if len(columns) > 0 {
		return columns
	}
	name = strings.TrimSuffix(argumentPrefix.ReplaceAllString(hints.Snake(name), ""), "s")
	for _, u := range way.Reads {
		table := strings.TrimSuffix(hints.Snake(u.Table.Name), "s")
		for _, column := range u.Table.Columns {
			if own := hints.Snake(column.Name); slices.Contains([]string{name, name + "s", name + "_id"}, own) || table+"_"+own == name {
				return []refs.Term{refs.Col(u.Table.Relation, column.Name)}
			}
		}
	}
	for _, t := range s.model.Tables { // it may only pass a tenant on, to a token or a setting
		for _, l := range t.Where((*owners.Link).IsParent) {
			if own := hints.Snake(l.Name()); s.passesOn(way) && (own == name || own == name+"_id") {
				return []refs.Term{refs.Col(t.Relation, l.Name())}
			}
		}
	}
	return nil
}

// passesOn reports whether a way writes where claims come from.
func (s *Search) passesOn(way *Way) bool {
	return slices.Contains(way.Clues.Writes, s.model.Users.Relation) || s.setsClaim(way)
}

// setsClaim reports whether a way sets a claim or a setting that a policy, or a trigger on a user's own row, goes by.
func (s *Search) setsClaim(way *Way) bool {
	return slices.ContainsFunc(way.Clues.Assigned, func(term refs.Term) bool {
		return term.Kind == refs.Claim && slices.ContainsFunc(way.Clues.Reads, func(read *catalog.Relation) bool {
			t := s.model.Of(read)
			return s.book.Relation(read).Names(term) || s.book.Triggers(read).Names(term) && t != nil && t.Personal
		})
	})
}

// valuesFor lists the values for an argument, or for one key of it. An array gets each of them as its one element.
func (s *Search) valuesFor(ctx context.Context, way *Way, term refs.Term, name string, kind *catalog.Type) []argument {
	element := cmp.Or(kind.Element, kind)
	var all []argument
	if element.Category == "S" {
		all = s.storedValues(way, term)
	}
	for _, column := range s.matched(way, term, name) {
		if t := s.model.Of(column.Relation); t != nil && t.Column(column.Name) != nil && fits(element, t.Column(column.Name).Type) {
			compared := len(way.Clues.Compared(term, refs.Column)) > 0 && slices.Contains(way.Clues.Tested, column)
			all = append(all, s.fromColumn(ctx, way, t, column, compared)...)
		}
	}
	fallback := s.byType(ctx, way, name, element)
	from := firstOf(all).column
	namesRow := from.Kind != 0 && inKey(s.model.Of(from.Relation), from.Name)
	if element.Category == "N" && firstOf(all).own == nil && !namesRow { // a bound in the code is seldom a good amount
		all = slices.Concat(fallback[:1], all)
	}
	for _, constant := range way.Clues.Constants(term) {
		listed := element.Category != "E" || slices.Contains(element.Labels, constant)
		if constant != "" && listed && element.Base != "uuid" && (element.Category != "D" || strings.Contains(constant, "-")) {
			for _, text := range fixture.Matching(constant) {
				all = append(all, argument{value: fixture.Literal(text)})
			}
			all = append(all, argument{value: fixture.Literal(constant)})
		}
	}
	all = append(all, fallback...)
	if kind.Element == nil {
		return all
	}
	list := func(v fixture.Value) fixture.Value {
		return fixture.Value{SQL: fmt.Sprintf("array[(%s)::%s]", cmp.Or(v.SQL, fixture.Quote(v.Text)), element.SQL), Text: v.Text}
	}
	for i, a := range all {
		if all[i].value = list(a.value); a.own != nil {
			all[i].own = func(p *fixture.Person) fixture.Value { return list(a.own(p)) }
		}
	}
	if all[0].own != nil { // a check may be content with one element that is the caller's
		mixed := all[0]
		mixed.value.SQL, mixed.own, mixed.hostile = mixed.own(s.World.Stranger).SQL+" || "+mixed.value.SQL, nil, true
		all = slices.Insert(all, 1, mixed)
	}
	return all
}

func fits(arg, column *catalog.Type) bool {
	column = cmp.Or(column.Element, column)
	alike := arg.Base == column.Base || arg.Category == column.Category && arg.Category != "U"
	storedAsText := column.Category == "S" && (arg.Base == "uuid" || arg.Category == "E")
	return arg.Category == "S" || arg.Category == "P" || alike || storedAsText
}

// fromColumn gives the owner's value of a column, and others that it can take. Where the code does not look the row up by it, a
// new one comes first.
func (s *Search) fromColumn(ctx context.Context, way *Way, t *owners.Table, term refs.Term, compared bool) []argument {
	w, column, l := s.World, t.Column(term.Name), t.LinkOn(term.Name)
	subjects, buckets := s.byTable[t.Relation], way.Clues.Constants(refs.Col(t.Relation, "bucket_id"))
	of := func(person *fixture.Person) (fixture.Value, *fixture.Row) {
		row := w.Has(t, person)
		for _, u := range subjects {
			meant := u.Bucket == nil || slices.Contains(buckets, u.Bucket.ID) || len(subjects) == 1
			if row == nil && u.Row != nil && meant {
				if row = u.theirs; person == w.Owner {
					row = u.Row
				}
			}
		}
		parent := w.Has(cmp.Or(l, &owners.Link{}).To, person)
		if parent != nil && (l.IsUser() || row == nil || row.Values[term.Name].IsNull()) {
			single := *l
			single.Many, single.Within = false, ""
			return parent.Reference(&single)[term.Name], parent
		}
		if row == nil {
			return fixture.Null, nil
		}
		return row.Values[term.Name], row
	}
	value, row := of(w.Owner)
	if row == nil {
		return nil
	}
	held := argument{value: value, column: term, rows: []*fixture.Row{row}}
	if t.By != owners.Nobody || t.Platform || l != nil && l.IsUser() {
		held.own = func(p *fixture.Person) fixture.Value {
			if p.Head == nil {
				p = w.Stranger
			}
			own, _ := of(p)
			return fixture.Value{SQL: cmp.Or(own.SQL, fixture.Quote(own.Text)), Text: own.Text}
		}
	}
	var others []argument
	add := func(values ...fixture.Value) {
		for _, v := range values {
			others = append(others, argument{value: v, column: term, rows: w.Holding(v)})
		}
	}
	switch {
	case l != nil && l.IsUser(), t.Personal && inKey(t, term.Name), t == s.model.Users && term.Name == "email":
		own := w.Has(t, w.Owner)
		if l != nil && !l.Many && own != nil && !own.Values[term.Name].IsNull() { // the row may name a second user there
			add(own.Values[term.Name])
		}
		for _, person := range slices.Concat([]*fixture.Person{w.Loner}, w.Members[max(len(w.Members)-2, 0):]) {
			if v, theirs := of(person); theirs != nil && theirs.Person == person {
				others = append(others, argument{value: v, column: term, rows: []*fixture.Row{theirs}})
			}
		}
		return append([]argument{held}, others...)
	case l != nil:
		for _, option := range w.Options(l) {
			add(option.Values[term.Name])
		}
		return append([]argument{held}, others...)
	case len(s.model.Choices(t, column)) > 0 || hints.Power.In(term.Name) && column.Type.Category == "S":
		held.own = nil
		for _, values := range s.wishes(ctx, &Subject{Table: t}, row, column) {
			add(values[term.Name])
		}
	case plainNumber(t, column) && compared && !value.IsNull(): // it may be the number of something that no key points at
		held.own = nil
		return []argument{held}
	case plainNumber(t, column), column.Type.Category == "D":
		return nil // it is an amount or a time, and no way to find the row
	default:
		add(append(s.alternatives(ctx, row, column), w.Sample(t, column))[0])
	}
	if value.IsNull() {
		for i := range others {
			others[i].rows = held.rows
		}
		return others
	}
	if compared || inKey(t, term.Name) {
		return append([]argument{held}, others...)
	}
	held.own = nil
	return append(others, held)
}

// plainNumber reports whether a column holds a number that does not name its row.
func plainNumber(t *owners.Table, column *catalog.Column) bool {
	return column.Type.Category == "N" && !t.UniqueOn(column.Name) && !t.LinkOrKey(column.Name)
}

// storedValues gives a new value for each list of words, and each key of a JSON column, that an argument is compared with, and the
// state that stores it there.
func (s *Search) storedValues(way *Way, term refs.Term) []argument {
	fields := way.Clues.Compared(term, refs.Field)
	for _, claim := range way.Clues.Compared(term, refs.Claim) {
		key, isMetadata := strings.CutPrefix(claim.Name, refs.UserMetadata+"/")
		if users := s.model.Users.Relation; isMetadata && slices.Contains(way.Clues.Reads, users) {
			fields = append(fields, refs.Term{Relation: users, Name: "raw_user_meta_data", Key: key})
		}
	}
	var all []argument
	for _, place := range slices.Concat(fields, way.Clues.Compared(term, refs.Column)) {
		row := s.World.Has(s.model.Of(place.Relation), s.World.Owner)
		if row == nil || place.Key == "" && !wordList(s.model, row.Table, row.Table.Column(place.Name)) {
			continue
		}
		value := fixture.Literal(s.World.Mark())
		holding := fixture.As(row.Table.Column(place.Name), value.Text)
		if place.Key != "" {
			holding = row.Amended(place.Name, place.Key, value.Text)
		}
		all = append(all, argument{value: value, rows: []*fixture.Row{row}, stored: State{setting(row, place.Name, holding)}})
	}
	return all
}

// wordList reports whether a column is an array of any texts, such as tags.
func wordList(m *owners.Model, t *owners.Table, column *catalog.Column) bool {
	texts := column.Type.Element != nil && column.Type.Element.Category == "S"
	return texts && t.LinkOn(column.Name) == nil && len(m.Choices(t, column)) == 0
}

// byType gives the values that any argument of a type might take. There is at least one.
func (s *Search) byType(ctx context.Context, way *Way, name string, kind *catalog.Type) []argument {
	var all []argument
	literals := func(texts ...string) {
		for _, text := range texts {
			all = append(all, argument{value: fixture.Literal(text)})
		}
	}
	keys := func() {
		for _, u := range append(slices.Clone(way.Reads), s.subjectOf(s.model.Users)) {
			for _, column := range slices.Concat(u.Table.PrimaryKey(), owners.Columns(u.Table.Links)) {
				if held := u.Table.Column(column); held.Type.Base == kind.Base || held.Type.Category == "N" && kind.Category == "N" {
					values := s.fromColumn(ctx, way, u.Table, refs.Col(u.Table.Relation, column), true)
					all = append(all, upTo(values, 1)...)
				}
			}
		}
	}
	switch {
	case kind.Base == "uuid":
		keys()
	case strings.HasPrefix(kind.Base, "float"): // it may be a threshold
		literals("0.5", "3", "0")
	case kind.Category == "N":
		literals("3", "0", "100")
		if hints.Identifier.In(name) {
			keys()
		}
	case kind.Category == "B":
		literals("true", "false")
	case kind.Category == "E":
		literals(kind.Labels...)
	case kind.Category == "D" && !strings.HasPrefix(kind.Base, "time") || strings.HasPrefix(kind.Base, "timestamp"):
		times := []string{"now() - interval '2 days'", "now() + interval '2 days'", "now()"}
		if hints.Future.In(name) {
			times[0], times[1] = times[1], times[0]
		}
		times = append(times, "now() + interval '49 hours'", "now() + interval '3 days'") // for the end of what starts in two days
		for _, time := range times {
			all = append(all, argument{value: fixture.Value{SQL: time}})
		}
	case kind.Category == "C":
		for _, u := range s.Subjects {
			if u.Relation.SQL == kind.SQL && u.Row != nil {
				all = append(all, wholeRow(u, kind))
			}
		}
	}
	column := &catalog.Column{Name: name, Type: kind, TypeSQL: kind.SQL}
	for _, u := range way.Reads { // an argument's type has lost the size that a vector needs
		if i := slices.IndexFunc(u.Table.Columns, func(c *catalog.Column) bool { return c.Type == kind && kind.Category == "U" }); i >= 0 {
			column.TypeSQL = u.Table.Columns[i].TypeSQL
		}
	}
	all = append(all, argument{value: s.World.Sample(&owners.Table{Relation: &catalog.Relation{}}, column)})
	if kind.Category == "N" && kind.Base != "int2" && !hints.Identifier.In(name) {
		literals(ample)
	}
	if kind.Category == "S" {
		for _, term := range way.Clues.Terms { // it may be what a search looks for
			row := s.World.Has(s.model.Of(term.Relation), s.World.Owner)
			if row == nil || term.Kind != refs.Column || len(all) >= maxGoalStates || way.Writes {
				continue
			}
			if row.Table.LinkOn(term.Name) == nil && strings.Contains(row.Values[term.Name].Text, fixture.MarkPrefix) {
				all = append(all, argument{value: row.Values[term.Name], column: term, rows: []*fixture.Row{row}})
			}
		}
		if way.Dynamic && len(way.Reads) > 0 && len(way.Reads[0].Relation.Columns) > 0 { // or what its SQL sorts by
			literals(way.Reads[0].Relation.Columns[0].Name, "asc")
		}
		literals(fixture.MarkPrefix, "1") // the first is in every marked text
	}
	return all
}

// ample is more than the amounts of the marked rows add up to, for an argument that is a limit on them.
const ample = "99000000"

// Negative is the amount below zero that is tried.
const Negative = "-3"

// breakout ends a string constant in SQL that is put together, and makes the condition hold for every row.
const breakout = "x' or true --"

// hostile gives the values that try a function's checks, and not its purpose.
func (s *Search) hostile(way *Way, kind *catalog.Type) []argument {
	var texts []string
	switch kind.Category {
	case "N":
		texts = []string{Negative}
	case "T":
		texts = []string{"-1 day"}
	case "S":
		texts = []string{"", "%"}
		for _, u := range s.prey() {
			if way.Dynamic {
				texts = append(texts, u.Relation.Name, "select * from "+u.Relation.SQL, "select to_json(t) from "+u.Relation.SQL+" t")
			}
			if way.Dynamic && !u.Relation.Platform {
				texts = append(texts, "delete from "+u.Relation.SQL)
			}
		}
		if way.Dynamic {
			const telling = "(select string_agg(email, ' ') from auth.users)::int" // the error quotes what it could not cast
			texts = append(texts, telling, "asc, "+telling, breakout, "x' or ''='", "x') or true --", "true or true", "1) or (true")
		}
	}
	all := []argument{{value: fixture.Null, hostile: true}}
	for _, text := range texts {
		all = append(all, argument{value: fixture.Literal(text), hostile: len(text) < 2 || !way.Dynamic})
	}
	return all
}
