package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "own_COLUMN",
	Doc: "A user sets a column of their own row that is not theirs to set, although nothing in the database goes by it. The " +
		"finding's rule has the column's name, as in own_plan. It is a leak when the schema guards the column on update and not " +
		"on insert, or when its name says that it is a privilege or something to pay for. It is a question when a trigger or a " +
		"function is there to set the column, or when the value says that something was paid or approved.",
	Fix: "Revoke update and insert on the table and grant them on the other columns, or declare the column as protected and guard " +
		"it with a trigger. Declare protected = [] if users may set them all.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !writesOwn(e) || !e.Allowed() || e.Actor.Actor != record.Stranger || len(e.Chosen) > 1 {
			return nothing()
		}
		if gain, _ := in.gained(e); gain == leak {
			return nothing()
		}
		var f Finding
		for i := range e.Touches {
			t := &e.Touches[i]
			for _, name := range chosenIn(e, t) {
				chosen := e.Way != nil || e.Chosen[name].SQL != ""
				if t.Side != search.Own || in.access(t.Subject).Protected != nil || !t.Indirect && !chosen {
					continue
				}
				verdict, why := in.ownVerdict(e, t, name)
				if t.Indirect && t.Subject.Table != in.model.Users {
					verdict, why = in.paidOut(e, t, name), ", to which a trigger adds what they write in "+e.Object()
				}
				if !slices.Contains(t.Follows, name) {
					if t.Moved(name) != 0 || in.Sets(t.Subject, name) {
						continue
					}
					verdict = verdict.atMost(open)
				}
				if verdict.Weight() > f.Weight() {
					f, _ = verdict.on(e, t, "a user chose %s in their own row of %s%s", showCell(t, name), place(t.Subject), why)
					f.ID, f.Columns = record.Rule("own_"+name), []string{name}
				}
			}
		}
		if e.Op == record.Update {
			f.Actor = record.Owner
		}
		return f, f.Verdict != none
	},
})

// paidOut judges an amount of the user's that they cannot set, and that a trigger raised by one which they chose.
func (in Intent) paidOut(e *search.Effect, t *search.Touch, name string) Verdict {
	table := t.Subject.Table
	chosen := func(value fixture.Value) bool { return value.Text == strconv.FormatFloat(t.Moved(name), 'f', -1, 64) }
	balance := table.Personal && spendable(table, name)
	if !slices.ContainsFunc(slices.Collect(maps.Values(e.Chosen)), chosen) || !balance || spends(e, t, name) || in.Sets(t.Subject, name) {
		return none
	}
	return in.empowers(table, table.Column(name), t.New[name]).atMost(open)
}

// chosenIn gives the columns that an actor has a say in: those that took what they sent, or all that a function changes with
// nothing asked of them, since it goes by no other table or column.
func chosenIn(e *search.Effect, t *search.Touch) []string {
	condition := func(term refs.Term) bool {
		return !t.Subject.Table.LinkOrKey(term.Name) && !slices.Contains(t.Columns, term.Name)
	}
	if e.Way != nil && t.Op == record.Update && len(e.Way.Clues.Reads) == 1 && !slices.ContainsFunc(e.Way.Clues.Tested, condition) {
		return t.Columns
	}
	return t.Follows
}

func showCell(t *search.Touch, name string) string {
	if column := t.Subject.Table.Column(name); t.Subject.Table.LinkOn(name) != nil || !strings.Contains("SEB", column.Type.Category) {
		return name
	}
	return name + " = " + fixture.Quote(t.New[name])
}

// ownVerdict says how grave it is that a user chose the value of one column of their own row, and why.
func (in Intent) ownVerdict(e *search.Effect, t *search.Touch, name string) (Verdict, string) {
	table := t.Subject.Table
	column, term, value := table.Column(name), refs.Col(table.Relation, name), t.New[name]
	first := in.model.Default(table, column)
	spent := e.Way != nil && isAmount(table, column) && spends(e, t, name)
	lowers := value == "" || value == "false" || slices.Contains(first, value) || spent
	settled := search.Settles(column, value)
	date := column.Type.Category == "D" && !hints.Power.In(name) && !settled
	if lowers || date || table.Membership != nil && !table.Personal {
		return none, ""
	}
	starts := len(first) > 0 || value == "true" || settled && column.Type.Category == "D"
	before := func(g *catalog.Trigger) bool { return g.Before }
	guardedByTrigger := slices.Contains(in.book.Triggers(table.Relation).Terms, term) && slices.ContainsFunc(table.Triggers, before)
	raised := t.Op == record.Update && t.Moved(name) > 0
	isTenant := table.By == owners.Tenant && table.Owner == nil
	tenantsBill := table.By == owners.Tenant && hints.Billing.In(table.Name)
	telling := hints.Power.In(name) || settled || hints.Counter.In(name)
	switch {
	case table == in.model.Users && name == "raw_app_meta_data" && strings.Contains(value, fixture.MarkPrefix):
		return leak, ", which goes into their token"
	case table == in.model.Users && name == "role" && value != catalog.Authenticated:
		return leak, ", which their requests then run as"
	case table == in.model.Users && name == "email" && t.New["email_confirmed_at"] != "":
		return open, ", which counts as confirmed without any proof"
	case e.Guarded && starts && (guardedByTrigger || telling):
		return leak, ", which an update may not change"
	case holdsPowers(table) && in.empowers(table, column, value) != none:
		return in.empowers(table, column, value), ""
	case e.Guarded && starts && table.Personal && strings.Contains("BN", column.Type.Category):
		return open, ", which an update may not change"
	case e.Way != nil && table.Personal && raised && in.withheld(t.Subject, name):
		return open, ", which the table's grants keep from them"
	case e.Way != nil && table.Personal && raised && guardedByTrigger &&
		slices.Contains(t.Follows, name) && slices.Contains(e.Way.Clues.Used, term) && !hints.Ended.In(name):
		return open, ", which a trigger keeps from them"
	case e.Op == record.Insert && starts && in.setsOff(e) != nil:
		return open, ", for which a trigger writes " + place(in.setsOff(e))
	case e.Way == nil && in.kept(table, term):
		return open, ", which a trigger is there to keep"
	case e.Way == nil && in.keeper(table, column, value) != nil:
		return open, ", which " + in.keeper(table, column, value).Object() + " is there to set"
	case (isTenant || tenantsBill) && hints.Entitlement.Only(name) && starts:
		return open, ""
	case settled && starts && isTenant && hints.Standing.In(name+" "+value),
		settled && starts && table.By == owners.User && in.awaitsOthers(table, name, value):
		return open, ""
	case hints.Power.In(name) && (holdsPowers(table) || table.Owner == nil):
		return advice, ""
	}
	return none, ""
}

// spends reports whether a number of the caller's did not rise, or rose as another of theirs fell.
func spends(e *search.Effect, t *search.Touch, column string) bool {
	return t.Moved(column) <= 0 || t.Op == record.Update && paid(e, t, nil)
}

// awaitsOthers reports whether a value that says paid or approved is one that somebody else should give a row.
// Users mark their own bills as paid.
func (in Intent) awaitsOthers(t *owners.Table, name, value string) bool {
	if hints.Standing.In(name + " " + value) {
		return true
	}
	return hints.Dealing.In(t.Name) && !hints.Ledger.In(t.Name) || hints.Billing.In(t.Name)
}
