package rules

import (
	"cmp"
	"slices"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

// worst gives the gravest verdict on those of an effect's touches that no declaration decides, and that touch.
func (in Intent) worst(e *search.Effect, grade func(*search.Effect, *search.Touch) Verdict) (verdict Verdict, touch *search.Touch) {
	for i := range e.Touches {
		t := &e.Touches[i]
		if v := grade(e, t); v.Weight() > verdict.Weight() && !in.decides(e, t) {
			verdict, touch = v, t
		}
	}
	return verdict, touch
}

// harm says how grave one touch of an outsider's is, whichever way it came about.
func (in Intent) harm(e *search.Effect, t *search.Touch) Verdict {
	switch {
	case t.Side == search.Own || t.Known:
		return none
	case e.Way == nil && t.Indirect:
		return none
	case e.Way == nil && t.Side == search.Unowned && (t.Op == record.Select || t.Op == record.Insert):
		return open
	case e.Way == nil:
		return leak
	case e.First != nil && t.OnlyRead(search.Unowned) && t.Manner == search.Shown && !in.readHarm(e, t).Fails():
		return open // it was kept from them until they took a step
	case t.Op == record.Select:
		return in.readHarm(e, t).atMost(in.capability(e))
	}
	return in.writeHarm(e, t).atMost(in.capability(e))
}

// capability gives the most that an effect can be, given what its actor had to know. A token is its own permission, and a handle is not.
func (in Intent) capability(e *search.Effect) Verdict {
	verdict := leak
	for _, c := range e.Presented {
		verdict = verdict.atMost(in.permission(e, c.Row.Table, c.Column))
	}
	return verdict
}

// permission is capability for one column whose value was presented.
func (in Intent) permission(e *search.Effect, t *owners.Table, name string) Verdict {
	column, key := t.Column(name), slices.Contains(t.PrimaryKey(), name)
	addressed := slices.ContainsFunc(t.Columns, func(other *catalog.Column) bool { return hints.Email.In(other.Name) })
	word, invitation := cmp.Or(hints.Secret.Word(name), hints.Link.Word(name)), hints.Invitation.Word(t.Name)
	// A code, a key or a number may be a secret, and may be what anybody would call the row.
	doubtful := func(word string, test func(search.Touch) bool) Verdict {
		if e.Touch(func(t search.Touch) bool { return t.Side != search.Own && !t.Known && (in.showsContact(&t) || test(t)) }) != nil {
			return open
		}
		return excused(word)
	}
	aimed := e.Touch(func(t search.Touch) bool { return aimsAt(e, &t) }) != nil || len(e.Presented) > 1
	switch {
	case key && column.Type.Base == "uuid" && word == "":
		if invitation == "" {
			return leak
		} else if addressed {
			return open
		}
		return excused(invitation)
	case key && word == "" && len(t.Children) > 0 && invitation == "": // other rows hold it, so it is an id
		return leak
	case in.model.Random(t, column), word != "" && (!hints.Label.In(word) || column.Type.Base == "uuid"),
		word != "" && (hints.Link.In(name) || hints.Credential.In(name) || invitation != ""):
		return excused(cmp.Or(word, name))
	case word != "" && (t.UniqueOn(name) || !inUniqueIndex(t, name) && (hints.Label.Only(name) || len(e.Last().Args) > 1 && aimed)):
		return doubtful(word, func(t search.Touch) bool {
			return t.Side == search.Unowned && hints.Credential.In(t.Subject.Table.Name)
		})
	case word != "" && !inUniqueIndex(t, name):
		return open
	case hints.Handle.In(name), hints.URL.In(name), !t.UniqueOn(name), key, t.Platform:
		return leak
	case hints.Identifier.In(name) && !namesItself(t, name):
		return doubtful(hints.Identifier.Word(name), func(t search.Touch) bool { return t.Op == record.Update && column.Type.Base != "uuid" })
	}
	return open
}
