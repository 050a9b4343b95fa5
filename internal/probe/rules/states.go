package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
)

// sharing gives the word by which a state says that the row's user chose to let others in, or "".
func sharing(st search.State) string {
	for _, one := range st {
		value, kind := one.Value(), one.Row.Table.Column(one.Column).Type.Category
		on := value.Text != "false" && !value.IsNull() && !strings.Contains(value.SQL, "+ interval")
		narrow := hints.Circle.In(value.Text) || hints.Private.In(value.Text)
		switch named := cmp.Or(hints.Shared.Word(one.Column), hints.Private.Word(one.Column)); {
		case kind != "B" && hints.Shared.In(value.Text) && !hints.Private.In(value.Text):
			return hints.Shared.Word(value.Text)
		case hints.Private.In(one.Column) && (value.Text == "false" || value.IsNull()):
			return named
		case hints.Shared.In(one.Column) && !hints.Private.In(one.Column) && on && !narrow:
			return named
		}
	}
	return ""
}

var audience = regexp.MustCompile(`_(?:to|with|for)_(.+)`)

// forSome reports whether a setting that shares a table's row says that it does so with some people only: it names them, it only
// makes the row of a tenant not private, or the row passes between two users and only its parent is shared.
func forSome(one search.Setting, table *owners.Table) bool {
	if whom := audience.FindStringSubmatch(hints.English(one.Column)); whom != nil {
		named := func(l *owners.Link) bool {
			return strings.HasPrefix(hints.English(l.Name()), strings.TrimSuffix(whom[1], "s"))
		}
		return hints.Circle.In(whom[1]) || len(table.Where(named)) > 0
	}
	ofTenant := table.Tenancy != nil && table.Tenancy.Tenant.To != one.Row.Table && hints.Tenant.In(table.Tenancy.Tenant.Name())
	return ofTenant && hints.Private.In(one.Column) || one.Row.Table != table && betweenTwo(table)
}

// betweenTwo reports whether a table's rows are messages from one user to another.
func betweenTwo(t *owners.Table) bool {
	has := func(kind hints.Kind) bool {
		return len(t.Where(func(l *owners.Link) bool { return l.IsUser() && !l.Optional && kind.In(l.Name()) })) > 0
	}
	return ending(hints.Remark, t.Name) != "" && has(hints.Speaker) && has(hints.Gift)
}

// forVisitors reports whether a policy for an effect on a table names anon, and so is written for the public.
func (in Intent) forVisitors(e *search.Effect) bool {
	return e.Subject != nil && slices.ContainsFunc(e.Subject.Permissive(e.Op, catalog.Anon), func(p *catalog.Policy) bool {
		return slices.Contains(p.Roles, catalog.Anon)
	})
}

// orphans reports whether a state takes away a row's reference to its user or its parent.
func orphans(st search.State) bool {
	return slices.ContainsFunc(st, func(one search.Setting) bool {
		l := one.Row.Table.LinkOn(one.Column)
		return l != nil && (l.IsUser() || l.IsParent()) && one.Value().IsNull()
	})
}

// befalls reports whether a state's name says that rows come to it in the course of things.
func befalls(st search.State) bool {
	if len(st) != 1 {
		return false
	}
	value := st[0].Value()
	return value.Text != "false" && !value.IsNull() && (hints.Lifecycle.In(st[0].Column) || hints.Lifecycle.In(value.Text))
}

// isData reports whether a setting only fills in a text, a number or a vector, which a query needs and which says nothing of who
// may see the row.
func isData(one search.Setting, clues *refs.Clues) bool {
	kind := one.Row.Table.Column(one.Column).Type
	plainText := kind.Category == "S" && !slices.Contains(clues.Tested, refs.Col(one.Row.Table.Relation, one.Column))
	filler := plainText || kind.Base != "uuid" && strings.Contains("NU", kind.Category)
	return one.Was().IsNull() && filler && !hints.Shared.In(one.Column)
}

// startsIn reports whether a state is the one that the columns' defaults give.
func (in Intent) startsIn(st search.State) bool {
	return !slices.ContainsFunc(st, func(one search.Setting) bool {
		return !slices.Contains(in.model.Default(one.Row.Table, one.Row.Table.Column(one.Column)), one.Value().Text)
	})
}

// readInState says how grave it is that an outsider reads a subject's row once it, or its parent, is in a state.
func (in Intent) readInState(e *search.Effect, u *search.Subject) Verdict {
	st, table := e.State, u.Table.Name
	one := st[0]
	column := one.Row.Table.Column(one.Column)
	// A late state may be readable because it follows a chosen one, as archived follows published, or because the code leaves out
	// only the first.
	follows := slices.ContainsFunc(e.Opens, func(other search.State) bool {
		return len(other) == 1 && other[0].Column == one.Column && !befalls(other)
	})
	term := refs.Col(one.Row.Table.Relation, one.Column)
	leftOut := column.Type.Category != "B" && slices.Contains(in.book.All().Constants(term), one.Was().Text) &&
		!slices.Contains(in.clues(e).Constants(term), one.Value().Text)
	switch word := sharing(st); {
	case orphans(st), e.Elsewhere, one.Alike, len(st) == 1 && hints.Circle.In(one.Value().Text):
		return leak
	case e.Way != nil && !slices.ContainsFunc(st, func(one search.Setting) bool { return !isData(one, in.clues(e)) }):
		return leak
	case hints.Dealing.In(table) && (one.Row.Table != u.Table || column.Type.Category == "D" && word == ""):
		return leak // to share a listing is not to share its orders
	case e.Way != nil && len(st) > 1 && search.Covered(st, in.Shows(u)):
		return open // the table hides it again, and the view or function does not
	case word != "" && forSome(one, u.Table) && !in.forVisitors(e), word != "" && one.Row.Table != u.Table && hints.Inbox.In(table):
		return open // nor is to share a form to share what was sent in
	case word != "":
		return excused(word)
	case befalls(st) && !follows && !leftOut:
		return leak
	}
	for _, other := range e.Opens {
		if word := sharing(other); word != "" && other[0].Column == one.Column {
			value := one.Value().Text
			if leftOut && (hints.Waiting.In(value) || hints.Private.In(value) || hints.Follow.In(value)) {
				return open // the code names only one state that is hidden, and this one's name says that it should be too
			}
			return excused(word)
		}
	}
	if word := hints.Offer.Word(one.Row.Table.Name); word != "" && !hints.Dealing.In(table) && (e.Way == nil || column.Type.Category != "N") {
		return excused(word)
	}
	return open
}

// clues gives those of the code that decided an effect.
func (in Intent) clues(e *search.Effect) *refs.Clues {
	if e.Way != nil {
		return cmp.Or(e.Way.Clues, &refs.Clues{})
	}
	return in.Search.Deciding(e.Subject, e.Op, e.Actor.DatabaseRole())
}
