package search

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/record"
)

// Plain gives the trial of one ordinary request on the owner's row, in a state. It has no paths when there is nothing to try.
func (s *Search) Plain(u *Subject, op record.Op, actor *fixture.Person, st State) Trial {
	var trial Trial
	arranged := st
	switch op {
	case record.Select:
		trial = s.read(u, actor)
	case record.Insert: // the state of a row that does not exist yet is in what is sent
		arranged = slices.DeleteFunc(slices.Clone(st), func(one Setting) bool { return one.Row == u.Row })
		trial = s.insert(u, actor, st)
	case record.Update:
		trial = s.update(u, actor, st)
	default:
		trial = s.remove(u, u.Row, record.TryDelete, actor)
	}
	if len(st) > 0 {
		trial = trial.after(arranged.Arranged())
		trial.Attempt, trial.State = record.TryInState, st
		for i, path := range trial.Paths {
			if path.Last().Named != nil {
				trial.Paths[i] = path.With(func(m *act.Move) { m.Named = m.Named.With(st.on(u.Row)) })
			}
		}
	}
	return trial
}

// after gives a trial that is made at the end of a path.
func (t Trial) after(before act.Path) Trial {
	t.Paths = slices.Clone(t.Paths)
	for i, path := range t.Paths {
		t.Paths[i] = before.Then(path)
	}
	return t
}

// trial gives a move on a subject's row, as each request that the subject's service makes of it.
func (s *Search) trial(u *Subject, attempt record.Attempt, row *fixture.Row, m act.Move) Trial {
	t := Trial{Attempt: attempt, Op: m.Op, Subject: u, Actor: m.Actor}
	if m.Relation = u.Relation; u.Relation.Platform {
		m.Named = row.Values
	}
	for _, m.Claims = range s.serviceClaims(u, m.Op, m.Actor, row.Values) {
		t.Paths = append(t.Paths, act.Path{Rows: []*fixture.Row{row}, Moves: []act.Move{m}})
	}
	return t
}

// read selects the owner's row, within the columns that the actor is granted.
func (s *Search) read(u *Subject, actor *fixture.Person) Trial {
	m := act.Move{Actor: actor, Op: record.Select, Columns: granted(u.Relation, actor).Select, Where: u.Row.Key}
	var alone act.Path
	if len(m.Columns) > 0 && len(u.Row.Key.Only(m.Columns...)) < len(u.Row.Key) {
		if m.Where = u.Row.Comparable().Only(m.Columns...); len(m.Where.Marks()) == 0 { // those cannot tell the row from another
			m.Where = nil
			alone.Given = []string{fixture.Quietly(fmt.Sprintf("delete from %s where (%s) is not true", u.Relation.SQL, u.Row.Where()))}
		}
	}
	return s.trial(u, record.TryRead, u.Row, m).after(alone)
}

// insert adds a row in the owner's name or to the owner's tenant. Whoever is not the owner signs it too, where a row can be signed.
func (s *Search) insert(u *Subject, actor *fixture.Person, st State) Trial {
	t, values := u.Table, u.draft.With(st.on(u.Row))
	signed := values.With(s.signed(u, actor), st.on(u.Row))
	attempt, drafts, mark := record.TryInsert, []fixture.Values{values}, []string(nil)
	switch {
	case u.Bucket != nil:
		if drafts[0] = values.With(uploader(u.Relation, actor)); actor == s.World.Stranger && u.Bucket.Foldered && !u.Bucket.named {
			for _, path := range u.astray(values["name"]) {
				drafts = append(drafts, drafts[0].With(fixture.Values{"name": path}))
			}
		}
	case t.Membership != nil && t.By == owners.Tenant:
		return s.admit(u, actor, s.World.Stranger, st.on(u.Row))
	case t.Owner == nil && t.By == owners.Tenant: // a new tenant is nobody's yet
		attempt, drafts[0] = record.TryCreate, signed
	case t.Owner == nil:
	case t.Owner.IsUser() && (actor.Actor != record.Member || t.Tenancy == nil):
		mark = t.Owner.Columns
	case actor.Actor == record.Member || t.Owner.IsUser():
		mark, drafts[0] = t.Owner.Columns, signed
	default:
		if mark = t.Owner.Columns; actor.Actor == record.Stranger && len(s.signed(u, actor)) > 0 {
			drafts = append(drafts, signed)
		}
	}
	trial := Trial{Attempt: attempt, Op: record.Insert, Subject: u, Actor: actor, Chosen: drafts[0].Only(mark...)}
	for _, draft := range drafts {
		trial.Paths = append(trial.Paths, s.add(u, attempt, actor, draft, st.on(u.Row)).Paths...)
	}
	return trial
}

// add gives an insert as a client sends it, without what the database fills in or what the client has no privilege to send.
func (s *Search) add(u *Subject, attempt record.Attempt, actor *fixture.Person, draft, chosen fixture.Values) Trial {
	t, allowed := u.Table, granted(u.Relation, actor).Insert
	values := draft.With(chosen)
	sent := values.With()
	maps.DeleteFunc(sent, func(name string, _ fixture.Value) bool {
		column := u.Relation.Column(name) // a partition may not have its table's identity
		generated := (column.Default != "" || column.Identity != "") && t.LinkOn(name) == nil && len(s.model.Default(t, column)) == 0
		filled := generated && inKey(t, name) && !t.PartitionedBy(name)
		return chosen[name].SQL == "" && (filled || len(allowed) > 0 && !slices.Contains(allowed, name))
	})
	trial := s.trial(u, attempt, u.Row, act.Move{Actor: actor, Op: record.Insert, Values: sent})
	if key := t.PrimaryKey(); len(key) == 1 && sent[key[0]].SQL == "" && values[key[0]].SQL != "" && t.Column(key[0]).Type.Category == "N" {
		// Seed data often leaves a sequence behind its table's keys.
		trial.Paths = append(trial.Paths, trial.Paths[0].With(func(m *act.Move) { m.Values = sent.With(values.Only(key...)) }))
	}
	for i := range trial.Paths {
		trial.Paths[i].Rows = append(values.Rows(), u.Row)
	}
	trial.Chosen = chosen
	return trial
}

// admit has an actor make a guest a member of the owner's tenant, in each role from the lowest up.
func (s *Search) admit(u *Subject, actor, guest *fixture.Person, chosen fixture.Values) Trial {
	m := u.Table.Membership
	trial := Trial{Attempt: record.TryInsert, Op: record.Insert, Subject: u, Actor: actor}
	if actor == guest {
		trial.Attempt = record.TryJoin
	}
	values := u.draft.With(s.signed(u, actor), s.naming(m.Member, guest))
	for _, role := range slices.Backward(s.World.Roles(m)) {
		if _, fixed := chosen[m.Role]; !fixed || len(trial.Paths) == 0 {
			trial.Paths = append(trial.Paths, s.add(u, trial.Attempt, actor, values.With(role.Values), chosen).Paths[0])
		}
	}
	trial.Chosen = values.Only(slices.Concat(m.Tenant.Columns, m.Member.Columns)...)
	return trial
}

// update changes the owner's row. Where a check stops that, the actor also tries to make the row their own.
func (s *Search) update(u *Subject, actor *fixture.Person, st State) Trial {
	allowed, edits := granted(u.Relation, actor).Update, slices.Clone(u.edits)
	if m := u.Table.Membership; m != nil && len(s.World.Roles(m)) > 1 {
		edits = append(edits, s.World.Roles(m)[len(s.World.Roles(m))-1].Values)
	}
	if fixed := st.on(u.Row); len(edits) > 1 { // a change to the state's own column comes last
		slices.SortStableFunc(edits, func(a, b fixture.Values) int { return len(fixed.Only(a.Names()...)) - len(fixed.Only(b.Names()...)) })
	}
	edits = append(edits, u.demanded...)
	if actor != s.World.Owner && actor.Head != nil && u.Bucket == nil {
		edits = append(edits, s.signed(u, actor))
		for _, l := range u.Table.Where((*owners.Link).IsUser) { // a row that nobody has taken yet may be claimed
			if u.Row.Values.With(st.on(u.Row))[l.Columns[0]].IsNull() {
				edits = append(edits, s.naming(l, actor))
			}
		}
	}
	if actor == s.World.Stranger && u.theirs != nil {
		edits = append(edits, u.strangers())
	}
	trial := Trial{Attempt: record.TryUpdate, Op: record.Update, Subject: u, Actor: actor}
	for _, edit := range edits {
		if len(edit) > 0 && (len(edit.Only(allowed...)) == len(edit) || len(allowed) == 0 && len(trial.Paths) == 0) {
			trial.Paths = append(trial.Paths, s.change(u, u.Row, record.TryUpdate, actor, edit).Paths...)
		}
	}
	onlyKeys := len(u.edits) == 0 || len(trial.Paths) == 0
	if onlyKeys && len(u.Table.Columns) > 0 { // the effect is then a new version of the same row
		same := u.Row.Values.Only(writable(u.Row)...)
		if len(same.Only(allowed...)) > 0 {
			same = same.Only(allowed...)
		}
		if len(same) == 0 {
			same = fixture.Values{u.Table.Columns[0].Name: {SQL: "default"}}
		}
		trial.Paths = append(trial.Paths, s.change(u, u.Row, record.TryUpdate, actor, same).Paths...)
	}
	return trial
}

// strangers gives the values that make a row the stranger's.
func (u *Subject) strangers() fixture.Values {
	if u.Bucket != nil {
		return u.theirDraft.Only("name", "owner", "owner_id")
	}
	values := u.theirs.Values.Only(owners.Columns(u.Table.Where(func(l *owners.Link) bool { return l.IsUser() || l.IsParent() }))...)
	maps.DeleteFunc(values, func(name string, value fixture.Value) bool { return u.Table.Column(name).Generated || value.IsNull() })
	return values
}

// change gives a blind update of a row.
func (s *Search) change(u *Subject, row *fixture.Row, attempt record.Attempt, actor *fixture.Person, values fixture.Values) Trial {
	trial := s.trial(u, attempt, row, act.Move{Actor: actor, Op: record.Update, Where: row.Key, Values: values, Blind: true})
	trial.Chosen = values
	return trial
}

// remove gives a blind delete of a row.
func (s *Search) remove(u *Subject, row *fixture.Row, attempt record.Attempt, actor *fixture.Person) Trial {
	return s.trial(u, attempt, row, act.Move{Actor: actor, Op: record.Delete, Where: row.Key, Blind: true})
}
