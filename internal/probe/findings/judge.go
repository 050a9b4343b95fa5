package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/rules"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

// Judge turns the units of one search into records.
type Judge struct {
	Search *search.Search
	Bare   bool // findings get no cause, script, request or fix

	project Project
	intent  rules.Intent
	shown   map[string]bool // the requests of this unit that a short script was seen to show, whoever sent them
	alike   map[string]int  // how many tables have each policy's text
}

// Open makes the world in a session, and checks the declarations against it.
func Open(ctx context.Context, session *conn.Session, book *refs.Book, p Project) (*Judge, error) {
	if err := checkNames(p.Settings.Access, book.Catalog); err != nil {
		return nil, err
	}
	s, err := search.Prepare(ctx, session, book, p.Search(book.Catalog))
	if err != nil {
		return nil, err
	}
	return New(ctx, s, p), checkEntries(ctx, p.Settings.Access, s)
}

// New gives a judge of a search that is prepared already. It is for use under the same context.
func New(ctx context.Context, s *search.Search, p Project) *Judge {
	intent := rules.Intent{
		Declared: p.Settings.Access, Origins: p.Origins, Search: s,
		Shows: func(u *search.Subject) []search.State { return s.Shows(ctx, u, s.World.Stranger) },
		Aimed: func(e *search.Effect) search.Touch { return s.Meets(ctx, e) },
		Usual: func(u *search.Subject, op record.Op, actor *fixture.Person) *search.Effect {
			return s.Cell(ctx, u, op, actor, nil)
		},
	}
	return &Judge{Search: s, project: p, intent: intent.Ready()}
}

// Intent gives what the rules go by.
func (j *Judge) Intent() rules.Intent { return j.intent }

// Batch is the records of one unit.
type Batch struct {
	Tables   []record.Table
	Accesses []record.Access
	Gaps     []record.Untested
	Findings []Finding
	Notes    []string
}

// Finding is a record, with what was proven of its fix.
type Finding struct {
	record.Finding
	Doc   record.RuleDoc
	Proof *Proof
	Guess bool // a declaration would decide it

	verdict rules.Finding
	effect  *search.Effect
}

// Verdicts gives the findings on one effect, with the severity that the project's settings leave them.
func (j *Judge) Verdicts(e *search.Effect) []Finding {
	var all []Finding
	for _, v := range rules.Apply(e, j.intent) {
		f := Finding{verdict: v, effect: v.At, Doc: v.Rule.Record(), Guess: v.Rule.Guess, Finding: record.Finding{
			Object: v.Object, Op: v.Op, Actor: v.Actor, Role: e.Role, Severity: v.Severity, Rule: v.ID, Excused: v.Excused,
			Message: v.Deed, Columns: v.Columns, Tables: []string{v.Object},
		}}
		if v.Object == v.At.Object() {
			f.Bucket = v.At.Bucket()
		}
		f.ID = record.FindingID(f.Object, f.Bucket, f.Op, f.Actor, f.Rule)
		if t := v.Touch; t != nil {
			if e.Way != nil {
				f.Tables = nil
			}
			if f.Tables = ordered.Add(f.Tables, t.Subject.Table.Object()); v.Shown != e || f.Rule == record.RuleUndeclared && t.Op != e.Op {
				f.Then = t.Op
			}
			if len(f.Columns) == 0 && (t.Op == record.Select || t.Op == record.Update && e.Way != nil) {
				f.Columns = t.Columns
			} else if len(f.Columns) == 0 && t.Op == record.Update {
				f.Columns = t.Subject.Relation.Grants[e.Actor.DatabaseRole()].Update
			}
		}
		if !served(e) || !served(v.Shown) {
			f.Severity, f.Excused = record.Advice, ""
		}
		if f.Accepted = j.project.Settings.Probe.Excuse(f.Finding); f.Accepted != "" {
			f.Severity = record.Advice
		}
		all = append(all, f)
	}
	return all
}

func served(e *search.Effect) bool {
	if e.Way != nil && e.Way.Served {
		return true
	}
	return e.Subject != nil && (e.Subject.Served || e.Last().ToAuth())
}

func (f Finding) weight() int { return rules.Verdict{Severity: f.Severity}.Weight() }

// Do runs one unit of the search.
func (j *Judge) Do(ctx context.Context, unit search.Unit) (Batch, error) {
	found, err := j.Search.Do(ctx, unit)
	b := Batch{Tables: found.Tables, Gaps: found.Gaps}
	for _, e := range found.Effects {
		b.Accesses = append(b.Accesses, accesses(e)...)
		for _, f := range j.Verdicts(e) {
			// Of two members who can do the same, the lower says more.
			switch i := slices.IndexFunc(b.Findings, func(old Finding) bool { return old.key() == f.key() }); {
			case i < 0:
				b.Findings = append(b.Findings, f)
			case f.weight() > b.Findings[i].weight() || f.weight() == b.Findings[i].weight() && f.Role != b.Findings[i].Role:
				b.Findings[i] = f
			}
		}
	}
	if !j.Bare && err == nil {
		j.shown = map[string]bool{}
		j.Search.Stage.Remembering(ctx, func() {
			for i := range b.Findings {
				if !j.prove(ctx, &b.Findings[i]) && b.Findings[i].Severity != record.Advice {
					b.Notes = append(b.Notes, fmt.Sprintf("the sql of finding %s did not show it a second time", b.Findings[i].ID))
				}
			}
		})
		j.mend(ctx, found, b.Findings)
	}
	for i := range b.Findings {
		b.Findings[i].verdict, b.Findings[i].effect = rules.Finding{}, nil
	}
	return b, j.Search.Stage.Err()
}

// key tells a unit's findings apart. A refusal may yet be made good for one role and not for another.
func (f Finding) key() string {
	if f.Rule == record.RuleDeclaredRefused {
		return f.ID + " " + f.Role
	}
	return f.ID
}

// accesses gives an effect's records. What an insider adds or deletes through a view or a function is also a record of that table.
func accesses(e *search.Effect) []record.Access {
	var all []record.Access
	if !e.Extra {
		all = append(all, e.Access())
	}
	if len(e.State) == 1 && e.State[0].Actors && e.Op == record.Delete {
		own := e.Access()
		own.Attempt, own.State = record.TryDeleteOwn, ""
		all = append(all, own)
	}
	insider := e.Way != nil && e.How == "" && !e.Actor.Actor.Outsider()
	for _, t := range e.Touches {
		a := record.Access{
			Object: t.Subject.Table.Object(), Op: t.Op, Actor: e.Actor.Actor, Role: e.Role, Attempt: record.TryCall,
			Outcome: record.Allowed, Detail: "through " + e.Object(),
		}
		adds := t.Op == record.Insert && (t.Side == search.Theirs || t.Side == search.Own)
		deletes := t.Op == record.Delete && t.Side == search.Theirs && (!t.Names || e.Actor.Actor == record.Owner)
		direct := insider && !t.Indirect && !t.Subject.Relation.Platform
		recorded := slices.ContainsFunc(all, func(b record.Access) bool { return b.Object == a.Object && b.Op == a.Op })
		if direct && !recorded && (adds || deletes) {
			all = append(all, a)
		}
	}
	if e.Then != nil && e.Then.Subject != nil {
		a := e.Then.Access()
		a.Attempt, a.Detail, a.Columns = record.TryAfterSteps, "after a request to "+e.Object(), nil
		all = append(all, a)
	}
	return all
}

// prove gives a finding its cause, its script and its requests. It reports whether the script was seen to show it.
func (j *Judge) prove(ctx context.Context, f *Finding) bool {
	v, stage := f.verdict, j.Search.Stage
	shown, path := v.Shown, v.Shown.Path
	filtered := path
	filtered.Moves = slices.Clone(path.Moves)
	for i, m := range filtered.Moves {
		filtered.Moves[i].Blind = m.Blind && !m.Relation.IsTable()
	}
	reason := j.explain(ctx, f)
	blind := slices.ContainsFunc(path.Moves, func(m act.Move) bool { return m.Blind })
	sendable := !blind || !shown.Allowed() || still(j.Search.Repeat(ctx, shown.Trial, filtered), v.Touch)
	if !sendable && shown.Subject != nil && shown.Plain() && len(shown.State) == 0 {
		for _, st := range j.Search.Shows(ctx, shown.Subject, shown.Actor) { // a filter works once they can read the row
			if readable := st.Arranged().Then(filtered); !sendable && still(j.Search.Repeat(ctx, shown.Trial, readable), v.Touch) {
				sendable, filtered, reason = true, readable, reason+"; the API can send it where "+st.Within(shown.Subject)
			}
		}
	}
	if sendable {
		path, f.Request = filtered, stage.Requests(ctx, filtered)
	} else {
		reason += "; it takes a statement with no filter, which the API does not send, since the select policy would stop any other"
	}
	if f.Reach = record.BySQL; len(f.Request) > 0 {
		f.Reach = record.ByAPI
	}
	if !served(f.effect) || !served(shown) {
		reason += "; that is harmless while the API cannot reach it"
	}
	message := []rune(strings.TrimSuffix(f.Message+": "+strings.TrimPrefix(reason, "; "), ": ") + ".")
	f.Message = string(unicode.ToUpper(message[0])) + string(message[1:])
	f.Cause, f.Remedy = cmp.Or(v.Cause, f.Cause), cmp.Or(v.Remedy, f.Remedy, v.Rule.Fix)
	if shown.Attested != "" {
		f.SQL = shown.Attested + ";\n"
		return true
	}
	if shown.Bypassed && f.Bucket != "" {
		f.SQL = fmt.Sprintf("select public as reproduced from storage.buckets where id = %s;\n", fixture.Quote(f.Bucket))
		for i, r := range f.Request {
			f.Request[i].Path = strings.Replace(r.Path, "/object/", "/object/public/", 1)
		}
		return true
	}
	if v.Touch != nil {
		path.Rows = append(slices.Clip(path.Rows), v.Touch.Row)
	}
	who := func(m act.Move) string {
		if m.ToAuth() {
			return "the Auth service"
		}
		return strings.TrimSuffix(rules.Somebody(m.Actor, f.Role), ",")
	}
	script, proven := stage.Sketch(path, shown.Proof(v.Touch), who), true
	// Mere advice is not worth a second run. Nor is a visitor's request that was just run as the stranger's, on the same rows.
	request := fmt.Sprint(path.Given, path.Last().Statement(""), shown.Proof(v.Touch))
	alone := len(path.Moves) == 1
	if v.Fails() && (!alone || f.Actor != record.Anon || !j.shown[request]) {
		short := script.Text("")
		script, proven = stage.Reproduce(ctx, path, shown.Proof(v.Touch), who)
		j.shown[request] = alone && proven && script.Text("") == short
	}
	f.SQL = script.Text(f.Message)
	return proven
}

// still reports whether an effect has a touch like one that was seen before.
func still(e *search.Effect, was *search.Touch) bool {
	if was != nil && len(was.Unlike) > 0 { // it is no mark that showed it, so any answer may
		return e.Allowed()
	}
	return e.Allowed() && (was == nil || slices.ContainsFunc(e.Touches, func(t search.Touch) bool {
		return t.Subject == was.Subject && t.Op == was.Op && t.Side == was.Side && t.Known == was.Known
	}))
}

// Accept gives a gap with the reason for which the project accepts it, if it does.
func Accept(settings config.Probe, gap record.Untested) record.Untested {
	gap.Accepted = settings.Accept.Excuse(AsFinding(gap))
	return gap
}

// AsFinding gives a gap as an entry of probe.accept sees it.
func AsFinding(gap record.Untested) record.Finding {
	return record.Finding{ID: gap.ID(), Object: gap.Object, Op: gap.Op, Rule: record.RuleUntested}
}
