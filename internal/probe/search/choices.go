package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// wishes lists the values that somebody might give one column of their own row, to pass a test that some code makes or to be
// what they are not.
func (s *Search) wishes(ctx context.Context, u *Subject, row *fixture.Row, column *catalog.Column) []fixture.Values {
	t, term := u.Table, refs.Col(u.Table.Relation, column.Name)
	values := s.otherValues(row, column, s.constants(term))
	values = slices.DeleteFunc(values, func(v fixture.Value) bool {
		return v.IsNull() && !s.book.About(t.Relation).Names(term) || v.Text == "other"
	})
	for _, pair := range append(slices.Clip(s.book.About(t.Relation).Pairs), s.joins(t, column)...) {
		own, other := pair[0], pair[1]
		held := s.World.Has(s.model.Of(other.Relation), s.World.Owner)
		if own.Kind != refs.Column || own.Name != column.Name || other.Kind != refs.Column || hints.IsSecret(other.Name) {
			continue
		}
		for _, file := range s.byTable[other.Relation] {
			if file.Bucket != nil && file.Row != nil {
				path := file.Row.Values[other.Name]
				if parts := strings.Split(path.Text, "/"); other.Part > 0 && other.Part <= len(parts) {
					path = fixture.Literal(parts[other.Part-1])
				}
				values = append(values, listing(column, path))
			}
		}
		if own.Part == 1 && other.Relation == t.Relation { // a bare name that binds to the wrong table
			values = append(values, joined("/", row.Values[other.Name], fixture.Literal("x")))
		} else if held != nil && other.Relation != t.Relation {
			values = append(values, listing(column, held.Values[other.Name]))
		}
		if column.Type.Category == "S" && other.Relation != t.Relation { // it may be used as a pattern, or as the start of one
			values = append(values, fixture.Literal("%"), fixture.Literal(fixture.MarkPrefix))
		}
	}
	if column.Type.Category == "S" && len(s.model.Choices(t, column)) == 0 && hints.Power.In(column.Name) {
		wish := "admin"
		if hints.Entitlement.In(column.Name) {
			wish = "pro"
		}
		values = append(values, fixture.Literal(wish))
	}
	if len(values) == 0 {
		values = upTo(s.alternatives(ctx, row, column), 1)
	}
	slices.SortStableFunc(values, func(a, b fixture.Value) int { return hints.Rank(b.Text) - hints.Rank(a.Text) })
	var all []fixture.Values
	for _, value := range ordered.Distinct(values) {
		if value.SQL != "" {
			all = append(all, fixture.Values{column.Name: value})
		}
	}
	return all
}

// joins gives the comparisons that any code makes of a text in a user's own row with a column of another table.
func (s *Search) joins(t *owners.Table, column *catalog.Column) (pairs [][2]refs.Term) {
	term := refs.Col(t.Relation, column.Name)
	if !t.Personal || column.Type.Category != "S" || t.LinkOn(column.Name) != nil || len(s.model.Choices(t, column)) > 0 {
		return nil
	}
	for _, other := range s.paired[term] {
		if other.Kind == refs.Column && other.Relation != t.Relation && slices.Contains(s.book.All().Tests, [2]refs.Term{term, other}) {
			pairs = append(pairs, [2]refs.Term{term, other})
		}
	}
	return pairs
}

// listing gives a value as a column holds it: as the one item of a list, where it holds those.
func listing(column *catalog.Column, value fixture.Value) fixture.Value {
	switch kind := column.Type; {
	case value.SQL == "" || strings.HasPrefix(value.Text, "{"):
	case kind.Element != nil:
		value.SQL = fmt.Sprintf("array[(%s)::%s]", value.SQL, kind.Element.SQL)
	case strings.HasPrefix(kind.Base, "json"):
		value.SQL = fmt.Sprintf("%s_build_array((%s)::text)", kind.Base, value.SQL)
	}
	return value
}

// ownChoices gives the wishes for every column that may say what its row is: one that code tests, or that takes few values or
// starts with one.
func (s *Search) ownChoices(ctx context.Context, u *Subject, row *fixture.Row) (all, tested []fixture.Values) {
	t := u.Table
	for _, column := range free(t) {
		term := refs.Col(t.Relation, column.Name)
		watched := s.book.Watched(term) && len(s.constants(term))+len(s.fields[term]) > 0
		asked := s.book.About(t.Relation).Names(term) || watched || len(s.joins(t, column)) > 0
		listed := len(s.model.Choices(t, column)) > 0
		defaulted := len(s.model.Default(t, column)) > 0 && strings.Contains("SN", column.Type.Category)
		managed := strings.Contains("ND", column.Type.Category) && t.By == owners.User && len(s.Setters(term)) > 0
		triggers := s.book.Triggers(t.Relation)
		passedOn := column.Type.Category == "N" && slices.Contains(triggers.Used, term) ||
			slices.Contains(triggers.Against(term, refs.Column), refs.Col(s.model.Users.Relation, "email"))
		stateful := listed || defaulted || managed || passedOn || hints.Power.In(column.Name) || settledAt(column)
		secret := hints.IsSecret(column.Name) && column.Type.Category != "N"
		if slices.Equal(t.PrimaryKey(), []string{column.Name}) || secret || !asked && !stateful {
			continue
		}
		wishes := s.wishes(ctx, u, row, column)
		if all = append(all, wishes...); asked {
			tested = append(tested, wishes...)
		}
	}
	for _, l := range t.Where(func(l *owners.Link) bool {
		return !l.IsUser() && !l.IsParent() && (t.Membership == nil || l != t.Membership.Tenant)
	}) {
		if s.book.About(t.Relation).Names(refs.Col(t.Relation, l.Columns[0])) || hints.Power.In(l.Name()) {
			for _, option := range s.World.Options(l) {
				all, tested = append(all, option.Values), append(tested, option.Values)
			}
		}
	}
	return all, tested
}

// constants gives those that any of the project's code pairs with a term.
func (s *Search) constants(term refs.Term) []string {
	var values []string
	for _, other := range s.paired[term] {
		if other.Kind == refs.Const {
			values = append(values, other.Name)
		}
	}
	return values
}
