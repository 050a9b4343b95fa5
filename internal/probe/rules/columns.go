package rules

import (
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

// ending gives the word of a kind that a column's name ends in, as email ends work_email and does not end email_subject.
func ending(kind hints.Kind, name string) string {
	english := hints.English(name)
	for _, filler := range []string{"_number", "_address", "_hash", "_encrypted", "_no"} {
		english = strings.TrimSuffix(english, filler)
	}
	if word := kind.Word(name); word != "" && strings.HasSuffix(strings.TrimSuffix(english, "s"), strings.TrimSuffix(word, "s")) {
		return word
	}
	return ""
}

// sensitive splits off those of a touch's columns whose names say that they hold credentials or tokens, or a way to contact a person.
func (in Intent) sensitive(t *search.Touch) (secrets, contacts []string) {
	table := t.Subject.Table
	for _, name := range t.Columns {
		column := table.Column(name)
		if column.Type.Category == "B" || table.ByPath() {
			continue
		}
		_, filled := t.Old[name]
		textual := column.Type.Category == "S" || column.Type.Base == "uuid" || strings.HasPrefix(column.Type.Base, "json")
		word := ending(hints.Secret, name)
		token := word == "token" || word != "" && in.admits(table, column)
		switch {
		case textual && (ending(hints.Credential, name) != "" || token && filled):
			secrets = append(secrets, name)
		case column.Type.Category == "I" && hints.Log.In(table.Name): // a network address, where it tells who did something
			contacts = append(contacts, name)
		case ending(hints.Contact, name) != "" && len(in.model.Choices(table, column)) == 0 && !hints.Shared.In(name):
			contacts = append(contacts, name)
		}
	}
	return secrets, contacts
}

// showsContact reports whether a touch is a read of a way to contact a user.
func (in Intent) showsContact(t *search.Touch) bool {
	_, contacts := in.sensitive(t)
	return t.Op == record.Select && t.Side == search.Theirs && len(contacts) > 0
}

// takesAddress reports whether a table has a column for a way to contact somebody.
func takesAddress(t *owners.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return hints.Contact.In(c.Name) && hints.Handle.In(c.Name) })
}

// spendable reports whether more of an amount is a gain to its user: its name says that it is money or credit, and not that it is
// how much they have used.
func spendable(t *owners.Table, column string) bool {
	return (hints.Purse.In(t.Name+"_"+column) || hints.Power.In(column)) && !hints.Ended.In(column)
}

// admits reports whether a column with a secret's name is of a kind that lets its holder in.
func (in Intent) admits(t *owners.Table, column *catalog.Column) bool {
	return hints.Link.In(column.Name) || hints.Invitation.In(t.Name) || in.model.Random(t, column)
}

// namesItself reports whether a text column is its own table's id by name, as student_id is in students. People quote such a number.
func namesItself(t *owners.Table, column string) bool {
	stem, found := strings.CutSuffix(hints.English(column), "_id")
	return found && t.Column(column).Type.Category == "S" && hints.English(t.Name) == stem+"s" && !hints.Identifier.In(stem)
}

// card reports whether a touch is of no more than what a user shows of themselves: their name, their picture and their key.
func card(t *search.Touch) bool {
	table := t.Subject.Table
	return table.Personal && len(t.Columns) > 0 && !slices.ContainsFunc(t.Columns, func(name string) bool {
		return !table.LinkOrKey(name) && !hints.Display.In(name) && table.Column(name).Type.Category != "D"
	})
}

func inUniqueIndex(t *owners.Table, column string) bool {
	return slices.ContainsFunc(t.Indexes, func(index *catalog.Index) bool { return index.Unique && slices.Contains(index.Columns, column) })
}
