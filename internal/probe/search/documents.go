package search

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// wholeRow gives the owner's row, with one column changed, as a value of its table's type.
func wholeRow(u *Subject, kind *catalog.Type) argument {
	return argument{value: populated(kind, fixture.Document(u.Row.Values.With(firstOf(u.edits))))}
}

// populated gives a composite with the fields of a JSON object, or an array of one.
func populated(kind *catalog.Type, object fixture.Value) fixture.Value {
	if object.SQL = fmt.Sprintf("jsonb_populate_record(null::%s, %s)", cmp.Or(kind.Element, kind).SQL, object.SQL); kind.Element != nil {
		object.SQL = "array[" + object.SQL + "]"
	}
	return object
}

// composites gives values with the fields that a function reads from a composite argument.
func (s *Search) composites(ctx context.Context, way *Way, place int) []argument {
	kind := way.Function.Args[place].Type
	all := slices.DeleteFunc(s.documents(ctx, way, place), func(a argument) bool { return a.listed })
	for i, a := range all {
		if all[i].value = populated(kind, a.value); a.own != nil {
			all[i].own = func(p *fixture.Person) fixture.Value { return populated(kind, a.own(p)) }
		}
	}
	return all
}

// documents gives JSON with the keys that a function reads from an argument, or else with the columns of a table that it writes.
func (s *Search) documents(ctx context.Context, way *Way, place int) []argument {
	fields, own := fixture.Values{}, map[string]func(*fixture.Person) fixture.Value{}
	var variants, branches []fixture.Values
	var amounts []string
	var rows []*fixture.Row
	bare := func(term refs.Term) bool {
		return term.Key == refs.Item && len(way.Clues.Against(term, refs.Column)) == 0
	}
	for _, term := range way.Clues.Terms {
		if term.Kind == refs.Param && term.Name == refs.Argument(place).Name && term.Key != "" && !bare(term) {
			name := path.Base(term.Key)
			values := s.valuesFor(ctx, way, term, name, &catalog.Type{Base: "text", Category: "S", SQL: "text"})
			if len(s.matched(way, term, name)) > 0 && values[0].column.Kind == 0 { // an amount or a time
				column := s.matched(way, term, name)[0]
				values[0].value = s.byType(ctx, way, name, column.Relation.Column(column.Name).Type)[0].value
			}
			from := values[0].column
			namesRow := from.Kind != 0 && !plainNumber(s.model.Of(from.Relation), from.Relation.Column(from.Name))
			if !namesRow && slices.Contains(way.Clues.Constants(term), refs.Number) {
				values[0].value, amounts = fixture.Value{SQL: refs.Number, Text: refs.Number}, append(amounts, term.Key)
			}
			for _, branch := range way.Clues.Compared(term, refs.Const) {
				if branch.Name != values[0].value.Text {
					branches = append(branches, fixture.Values{term.Key: fixture.Literal(branch.Name)})
				}
			}
			if way.Dynamic && values[0].own == nil {
				branches = append(branches, fixture.Values{term.Key: fixture.Literal(breakout)})
			}
			fields[term.Key], own[term.Key], rows = values[0].value, values[0].own, append(rows, values[0].rows...)
		}
	}
	for _, written := range way.Clues.Writes {
		if u := s.subjectOf(s.model.Of(written)); u != nil && u.Row != nil && len(variants) == 0 && len(own) == 0 {
			fields = u.draft.With(u.Row.Values.Only(u.Table.PrimaryKey()...))
			choices, _ := s.ownChoices(ctx, u, u.Row)
			variants = append([]fixture.Values{firstOf(u.edits)}, choices...)
		}
	}
	if len(fields) == 0 {
		return nil
	}
	owned := func(p *fixture.Person) fixture.Values {
		values := fields.With()
		for key, of := range own {
			if of != nil {
				values[key] = of(p)
			}
		}
		return values
	}
	mine := func(p *fixture.Person) fixture.Value { return fixture.Document(owned(p)) }
	listed := func(one fixture.Value) fixture.Value {
		return fixture.Value{SQL: "jsonb_build_array(" + one.SQL + ")", Text: one.Text}
	}
	whole := fixture.Document(fields)
	all := []argument{{value: whole, own: mine, rows: rows}, {value: listed(whole), rows: rows, listed: true}}
	for _, a := range slices.Clone(all) { // a check may be content with one item, or with some keys, that are the caller's
		if a.listed || strings.HasPrefix(a.value.SQL, "jsonb_build_array") {
			a.value.SQL = "'[]'::jsonb || " + mine(s.World.Stranger).SQL + " || " + a.value.SQL
			all = append(all, argument{value: a.value, rows: rows, listed: true, hostile: true})
		}
	}
	theirs := slices.DeleteFunc(fields.Names(), func(key string) bool { return own[key] == nil })
	for _, key := range upTo(theirs, maxEdits) {
		if len(theirs) > 1 {
			all = append(all, argument{value: fixture.Document(owned(s.World.Stranger).With(fields.Only(key))), rows: rows, hostile: true})
		}
	}
	for _, key := range upTo(amounts, 2) {
		negative := fields.With(fixture.Values{key: {SQL: Negative, Text: Negative}})
		all = append(all, argument{value: fixture.Document(negative), rows: rows, hostile: true})
	}
	for _, branch := range upTo(branches, maxEdits) {
		all = append(all, argument{value: fixture.Document(fields.With(branch)), rows: rows})
	}
	for _, variant := range variants {
		all = append(all, argument{value: fixture.Document(variant)})
	}
	return all
}
