package search

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/record"
)

// Trial is one thing that an actor tries. It works when any of its paths does.
type Trial struct {
	Attempt record.Attempt
	Op      record.Op
	Subject *Subject // the table that it is sent to, or nil
	Way     *Way     // the view or function that it is sent to, or nil
	Actor   *fixture.Person
	State   State          // of the rows that it is aimed at
	How     string         // how the actor stands, when not as usual: "who signed in anonymously"
	Own     State          // the same, as a state of the actor's own rows
	Chosen  fixture.Values // what the actor writes on purpose, and what has to be in the row afterwards
	Link    *owners.Link   // the link that those values point elsewhere
	Paths   []act.Path

	scouting bool // it only looks for a control, so what its caller presents does not matter
}

// Object gives what a trial is sent to, as records name it.
func (t Trial) Object() string {
	if t.Way != nil {
		return t.Way.Object
	}
	return t.Subject.Relation.Object()
}

// Bucket gives the bucket that a trial is sent to, if it is.
func (t Trial) Bucket() string {
	if t.Subject == nil || t.Subject.Bucket == nil {
		return ""
	}
	return t.Subject.Bucket.ID
}

// Plain reports whether a trial is one ordinary request on the owner's row, in any state.
func (t Trial) Plain() bool {
	ordinary := t.Attempt == record.TryInState || t.Attempt == record.TryCreate || record.Access{Attempt: t.Attempt}.Plain()
	return t.How == "" && t.Link == nil && ordinary
}

// Effect is what came of a trial: the path that decided it, and what the observer saw. It holds facts and no verdict.
type Effect struct {
	Trial
	act.Result
	Outcome record.Outcome
	Role    string // the actor's, in the tenant
	Touches []Touch
	Then    *Effect // what the actor could do after it, and not without it
	Again   *Effect // the same call, made a second time
	First   *Effect // the step that it needed

	scans act.Scans // of an ordinary request on the row as it starts

	Unseen    *Subject // a policy would decide it otherwise, if it could see the row that this table has
	Secret    string   // which the answer holds
	Store     Store    // where that was kept
	Attested  string   // the query by which the catalog shows it, when it was never sent
	Tampering *Tampering
	Voids     *catalog.Policy // it is refused by this policy, which lets nothing through that the others do not

	Opens     []State // the states in which the same request works. There are none when it works on the row as it starts
	Nobody    bool    // neither this actor nor any fellow member got through in any state
	Elsewhere bool    // it works only while the actor is a member of their own tenant
	Presented []Cell  // values that the actor sent and could not have read
	Seen      bool    // the row that it wrote turns up among those of the user whom it points at
	Guarded   bool    // the same value is refused by the other of insert and update
	Bounded   bool    // the same call is refused for a large amount
	Filtered  bool    // it is refused only when it has a filter, which brings in the select policy
	Bypassed  bool    // the service that takes the request asks the database nothing
	Lapsed    bool    // the state of the member's own row takes most of their access away elsewhere
	Works     bool    // the same actor gets the effect of the same view or function on rows of their own, or with other values
	Extra     bool    // another effect speaks for the same actor and operation in the access records
}

// Allowed reports whether the trial had its effect.
func (e *Effect) Allowed() bool { return e != nil && e.Outcome == record.Allowed }

// Attached gives the touch by which the actor pointed a row of their own at a parent of the owner's, or nil.
func (e *Effect) Attached() *Touch {
	return e.Touch(func(t Touch) bool { return t.Attached != nil })
}

// Touch gives the first touch that passes a test, or nil.
func (e *Effect) Touch(test func(Touch) bool) *Touch {
	if i := slices.IndexFunc(e.Touches, test); i >= 0 {
		return &e.Touches[i]
	}
	return nil
}

// Wipes reports whether an effect emptied a table that held rows of the owner's.
func (e *Effect) Wipes() bool {
	return slices.ContainsFunc(e.Touches, func(t Touch) bool { return t.Emptied && t.Side == Theirs && !t.Indirect })
}

// Access gives an effect as a record.
func (e *Effect) Access() record.Access {
	a := record.Access{
		Object: e.Object(), Op: e.Op, Actor: e.Actor.Actor, Role: e.Role, Bucket: e.Bucket(), Attempt: e.Attempt,
		State: e.State.Within(e.Subject), Outcome: e.Outcome, Detail: cmp.Or(e.Detail, e.How),
	}
	i := slices.IndexFunc(e.Touches, func(t Touch) bool { return t.Subject == e.Subject })
	if i >= 0 && e.Op == record.Select && a.Plain() {
		a.Columns = e.Touches[i].Columns
	} else if e.Allowed() && !e.Plain() {
		a.Columns = e.Chosen.Names()
	}
	return a
}

// Side says whose a row is, as an actor sees it.
type Side int

// The sides.
const (
	Theirs  Side = iota // the owner's, or their tenant's
	Own                 // the actor's, or new
	Unowned             // its table has no owners
)

// Manner is how a read got at a row.
type Manner int

// The manners.
const (
	Shown     Manner = iota // the answer holds the row's marks, or has a row more for it
	Derived                 // the caller named the row, and the answer goes by its values
	Counted                 // the caller named its owner, and the answer counts the row
	Confirmed               // the caller named it, and the answer is a yes or a no
	Totalled                // the answer is about everybody's rows together
)

// Touch is one row that an effect read or wrote.
type Touch struct {
	Subject  *Subject
	Op       record.Op
	Side     Side
	Row      *fixture.Row // nil for one that the world did not make
	Columns  []string     // read or changed
	Old, New act.Cells
	Points   map[*owners.Link]*fixture.Person // whose row each link leads to afterwards, or did before a delete
	Attached *owners.Link                     // by which the actor pointed a row of their own at a parent of the owner's
	Names    bool                             // it names the actor as its user or author, and did so before
	Indirect bool                             // a trigger or a cascade did it
	Emptied  bool                             // a truncate did it
	Follows  []string                         // the columns that took a value which the actor sent, or moved by one
	Manner   Manner
	Known    bool            // the actor can read the same in the table itself
	Mark     string          // in the answer
	CopiedTo *Subject        // in whose rows the mark turned up, when it is not in the answer
	Unlike   []string        // the statements after which the answer differs, when it holds no mark
	Holds    map[string]bool // the conditions of Options that the row meets
}

// Cell is one column of a marked row.
type Cell struct {
	Row    *fixture.Row
	Column string
}

// Proof says how a script tells that an effect came about, by one of its touches.
func (e *Effect) Proof(t *Touch) act.Proof {
	dated := func(name string) bool { return t.Row.Table.Column(name).Type.Category == "D" } // such a key may be another row's
	switch {
	case e.Failure != nil && t != nil && t.Mark != "":
		return act.Proof{Mark: t.Mark, InError: true}
	case e.Failure != nil:
		return act.Proof{Fails: e.Failure.Code}
	case strings.HasSuffix(e.Detail, lacksPrivilege), e.Op == record.Insert && !e.Allowed():
		return act.Proof{Fails: insufficientPrivilege}
	case e.Tampering != nil:
		return act.Proof{Watch: e.Tampering.Watch}
	case e.Secret != "":
		return act.Proof{Mark: e.Secret}
	case t == nil && e.Op != record.Select && e.Subject != nil:
		watch := "select string_agg(ctid::text, ' ') from " + e.Subject.Relation.SQL + " where " + e.Subject.Row.Where()
		return act.Proof{Refused: true, Watch: watch}
	case t == nil:
		return act.Proof{Refused: !e.Allowed()}
	case t.CopiedTo != nil:
		return act.Proof{Watch: "select count(*) from " + t.CopiedTo.Table.SQL + " found where found::text ~* " + fixture.Quote(t.Mark)}
	case t.Op == record.Select:
		return act.Proof{Mark: t.Mark, Unlike: t.Unlike}
	case t.Row == nil || t.Op == record.Insert || slices.ContainsFunc(t.Row.Key.Names(), dated):
		return act.Proof{Watch: "select count(*) || ' ' || max(ctid) from " + t.Subject.Table.SQL}
	case len(t.Columns) == 0:
		return act.Proof{Watch: "select ctid from " + t.Row.Table.SQL + " where " + t.Row.Where()}
	}
	return act.Proof{Watch: t.Row.Whole()}
}

// Gap is something about which there is no evidence.
type Gap = record.Untested

// Found is what one unit of the search gives.
type Found struct {
	Tables   []record.Table
	Effects  []*Effect
	Controls []*Effect // those of the entitled callers of a view or a function
	Gaps     []Gap
}

func (f *Found) add(effects ...*Effect) { f.Effects = append(f.Effects, effects...) }

func (f *Found) gap(object string, op record.Op, reason string) {
	if !slices.ContainsFunc(f.Gaps, func(g Gap) bool { return g.Object == object && g.Op == op }) {
		f.Gaps = append(f.Gaps, Gap{Object: object, Op: op, Reason: reason})
	}
}

// Ops are the operations on a table.
var Ops = []record.Op{record.Select, record.Insert, record.Update, record.Delete}

func granted(relation *catalog.Relation, actor *fixture.Person) catalog.Grant {
	return relation.Grants[actor.DatabaseRole()]
}

// OnlyKeys reports whether a touch is of nothing but the row's key and links.
func (t Touch) OnlyKeys() bool {
	table := t.Subject.Table
	return len(t.Columns) > 0 && !slices.ContainsFunc(t.Columns, func(name string) bool {
		return table.LinkOn(name) == nil && (!inKey(table, name) || table.Column(name).Type.Category == "S")
	})
}

// OnlyRead reports whether a touch is a read of a row on one side.
func (t Touch) OnlyRead(side Side) bool { return t.Op == record.Select && t.Side == side }

// Moved gives by how much a number rose, and 0 for any other column.
func (t Touch) Moved(name string) float64 {
	before, _ := strconv.ParseFloat(t.Old[name], 64)
	after, _ := strconv.ParseFloat(t.New[name], 64)
	if t.Subject.Table.Column(name).Type.Category != "N" || t.Subject.Table.LinkOn(name) != nil {
		return 0
	}
	return after - before
}

// Changed gives the columns of an update that are more than bookkeeping, and those that went up or down by one. A time that is
// set to now is neither, unless it says when something ends.
func (t Touch) Changed() (others, counters []string) {
	for _, name := range t.Columns {
		column := t.Subject.Table.Column(name)
		_, wasSet := t.Old[name]
		chosen := slices.Contains(t.Follows, name)
		kept := wasSet || hints.Counter.In(name) || hints.Latest(name)
		stamp := column.Type.Category == "D" && !chosen && kept && isNow(t.New[name]) && !hints.Future.In(name)
		l := t.Subject.Table.LinkOn(name)
		trace := !chosen && hints.Latest(name) && l != nil && !l.Consulted
		switch {
		case column.Generated || stamp || trace:
		case !chosen && (math.Abs(t.Moved(name)) == 1 || hints.Counter.In(name) && t.Moved(name) != 0):
			counters = append(counters, name)
		default:
			others = append(others, name)
		}
	}
	return others, counters
}

// isNow reports whether a date or a time is the present one in some time zone. The hour of the run makes no difference.
func isNow(text string) bool {
	const day, widestZone = 24 * time.Hour, 15 * time.Hour
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return time.Now().Truncate(day).Sub(date).Abs() <= day
	}
	moment, _ := time.Parse(time.DateTime, strings.Replace(text[:min(len(text), len(time.DateTime))], "T", " ", 1))
	return time.Since(moment).Abs() < widestZone
}
