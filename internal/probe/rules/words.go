package rules

import (
	"fmt"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

// Somebody gives an actor for a message. Their role is the one that they have in the tenant, if there is one.
func Somebody(actor *fixture.Person, role string) string {
	switch {
	case actor.Actor == record.Anon:
		return "a visitor who is not signed in (anon)"
	case actor.Actor == record.Owner && role != "":
		return fmt.Sprintf("the row's user, with role %q,", role)
	case actor.Actor == record.Owner:
		return "the row's user"
	case actor.Actor == record.Member && role != "":
		return fmt.Sprintf("a member with role %q", role)
	}
	return "a " + string(actor.Actor)
}

// who gives an effect's actor, and how they stood.
func who(e *search.Effect) string { return strings.TrimSpace(Somebody(e.Actor, e.Role) + " " + e.How) }

var past = map[record.Op]string{
	record.Select: "read", record.Insert: "added", record.Update: "changed", record.Delete: "deleted", record.Call: "called",
}

// place gives a subject for a message.
func place(u *search.Subject) string {
	switch {
	case u.Bucket != nil:
		return fmt.Sprintf("bucket %q of %s", u.Bucket.ID, u.Relation.Object())
	case u.Topic != "":
		return fmt.Sprintf("the Realtime topic %s", u.Topic)
	}
	return u.Relation.Object()
}

// did says what a touch was, as in "read another user's row of public.notes".
func did(e *search.Effect, t *search.Touch) string {
	u := t.Subject
	whose := "another user's"
	switch {
	case u.Topic != "" && t.Op == record.Select:
		return "listened to " + place(u)
	case u.Topic != "":
		return "sent to " + place(u)
	case t.Side != search.Theirs:
		whose = "a"
	case t.Names:
		whose = "their own"
	case !e.Actor.Actor.Outsider() && (u.Table.Tenancy != nil || u.Table.By == owners.Tenant):
		whose = "their tenant's"
	case u.Table.By == owners.Tenant:
		whose = "another tenant's"
	}
	thing := "row of "
	if u.Bucket != nil {
		thing = "file in "
	}
	if t.Op == record.Insert && whose != "a" && whose != "their own" {
		return fmt.Sprintf("added a %s%s as %s", thing, place(u), whose)
	}
	return fmt.Sprintf("%s %s %s%s", past[t.Op], whose, thing, place(u))
}

// deed says what an effect's actor did to one row, through what, and in which state.
func deed(e *search.Effect, t *search.Touch) string {
	words := did(e, t)
	if t.Op == record.Select && t.Manner != search.Shown {
		words = "learnt of" + strings.TrimPrefix(words, "read")
	}
	few := len(t.Columns) > 0 && len(t.Columns) <= 4
	if e.Way != nil && few && (t.Op == record.Select || t.Op == record.Update) {
		words += " (" + strings.Join(t.Columns, ", ") + ")"
	}
	if e.Way != nil && e.Attempt != record.TryReadCopy {
		words += " through " + e.Way.Object
	}
	if e.Way != nil && e.Failure != nil {
		words += ", in the words of an error"
	}
	if len(e.State) > 0 {
		words += " where " + e.State.Within(e.Subject)
	}
	return words
}

// step says what an actor wrote in a row of their own, or which function they called.
func step(e *search.Effect) string {
	if e.Way != nil && e.Way.View != nil {
		return "set " + e.Last().Values.Assignments(e.Way.View) + " through " + e.Way.Object
	} else if e.Way != nil {
		return "called " + e.Way.Object
	}
	var parts []string
	for _, name := range e.Chosen.Names() {
		value := e.Chosen[name]
		switch l := e.Subject.Table.LinkOn(name); {
		case l != nil && (l.IsUser() || l.IsParent()) && e.Actor.Actor.Outsider():
			parts = append(parts, "another's "+name)
		case l != nil || len(fixture.MarksIn(value.Text+value.SQL)) > 0:
			parts = append(parts, "their choice of "+name)
		default:
			parts = append(parts, name+" = "+value.SQL)
		}
	}
	with := strings.Join(parts, " and ")
	if e.Op == record.Insert {
		return strings.TrimSuffix("added a row to "+place(e.Subject)+" with "+with, " with ")
	}
	return "set " + with + " in a row of " + place(e.Subject)
}

// steps gives a finding on a step that led to something, which proves it.
func (v Verdict) steps(e *search.Effect, t *search.Touch, first string) (Finding, bool) {
	if middle := e.Then.First; middle != nil && len(middle.Moves) > len(e.Moves) {
		first += ", " + step(middle)
	}
	return v.on(e.Then, t, "%s %s, and then %s", who(e), first, deed(e.Then, t))
}
