// Package search tries requests as each actor, on rows in each state, alone and after other requests, and records their effects.
// Names only say which state a row starts in and which further values are worth a try. Package rules says what is a fault.
// It touches only the session that it is given.
package search

import (
	"context"
	"slices"

	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/record"
)

// Options say what to look at more closely. The zero value works.
type Options struct {
	act.Options
	Tables     map[string]config.Table // corrections to who owns what
	Conditions map[string][]string     // by object: SQL over a row, which is tried both ways and tested on each touch
	Columns    map[string][]string     // by object: those that every insider tries to set
	Named      []string                // views and functions that are tried although row level security binds them
	Changing   bool                    // policies and grants change while the search runs, so the catalog proves nothing
}

// Search is a world, and what is known so far of who can do what in it.
type Search struct {
	Stage    *act.Stage
	World    *fixture.World
	Subjects []*Subject
	Ways     []*Way

	options   Options
	model     *owners.Model
	book      *refs.Book
	byTable   map[*catalog.Relation][]*Subject
	cells     map[string][]Cell            // by mark
	paired    map[refs.Term][]refs.Term    // what all the project's code pairs each column with
	fields    map[refs.Term][][2]refs.Term // the keys of each JSON column, with what they are compared with
	unshared  map[Cell]fixture.Value       // what each column held before its row was made private
	takes     map[string]bool              // whether the tables take each update
	helpers   map[*catalog.Function]bool   // those that policies call
	matches   map[match]bool               // whether each pattern is in each function's body
	vouched   map[*catalog.Relation]bool   // the tables that some goal goes by to tell who is asking
	consulted map[*refs.Clues]*refs.Clues
	setters   map[refs.Term][]*catalog.Function
	cut       string                  // why this unit left something untried
	retries   map[*fixture.Person]int // of goals, in this unit
	goals     map[*catalog.Relation][]goal
	locals    map[scope]bool
	lapses    map[*owners.Membership][]lapse
}

// Prepare makes the world in a session, where it stays until the caller undoes it.
func Prepare(ctx context.Context, session *conn.Session, book *refs.Book, options Options) (*Search, error) {
	model, err := owners.Infer(book, options.Tables)
	if err != nil {
		return nil, err
	}
	stage, err := act.Set(ctx, session, model, options.Options)
	if err != nil {
		return nil, err
	}
	s := &Search{
		Stage: stage, World: stage.World, options: options, model: model, book: book,
		byTable: map[*catalog.Relation][]*Subject{}, takes: map[string]bool{}, consulted: map[*refs.Clues]*refs.Clues{},
		fields: map[refs.Term][][2]refs.Term{}, paired: map[refs.Term][]refs.Term{}, lapses: map[*owners.Membership][]lapse{},
		unshared: map[Cell]fixture.Value{}, locals: map[scope]bool{},
	}
	for _, pair := range book.All().Pairs {
		if s.paired[pair[0]] = append(s.paired[pair[0]], pair[1]); pair[0].Kind == refs.Field && pair[1].Kind == refs.Const {
			column := refs.Col(pair[0].Relation, pair[0].Name)
			s.fields[column] = append(s.fields[column], pair)
		}
	}
	s.findSubjects(ctx)
	if err := stage.Watch(ctx); err != nil {
		return nil, err
	}
	for _, subject := range s.Subjects {
		s.settle(ctx, subject)
	}
	s.findWays()
	s.indexMarks()
	s.World.Settle()
	return s, stage.Err()
}

// Unit is a part of the search that needs no other. Its result is the same in any order, and in any search of the same database.
type Unit struct {
	Object string
	Deep   bool          // its object has had its plain attempts in an earlier unit
	Table  *record.Table // as it is before it is probed, for the unit that writes its record
	work   func(context.Context, *Found)
}

// Units lists the work, with the cheap attempts on every object before the deep ones on any.
func (s *Search) Units() []Unit {
	var plain, deep []Unit
	for _, subject := range s.Subjects {
		object := subject.Relation.Object()
		if s.byTable[subject.Relation][0] == subject {
			table := s.tableRecord(subject.Relation)
			work := func(ctx context.Context, found *Found) { s.searchTable(ctx, found, subject.Relation) }
			plain = append(plain, Unit{object, false, &table, work})
		}
	}
	// The tables that most others go by take longest and matter most, so no worker starts on one when the others are done.
	subjects := slices.DeleteFunc(slices.Clone(s.Subjects), func(u *Subject) bool { return u.Row == nil })
	slices.SortStableFunc(subjects, func(a, b *Subject) int { return len(s.dependents(b.Relation)) - len(s.dependents(a.Relation)) })
	for _, u := range subjects {
		deep = append(deep, Unit{u.Relation.Object(), true, nil, func(ctx context.Context, found *Found) { s.searchDeep(ctx, found, u) }})
	}
	for _, way := range s.Ways {
		unit := Unit{way.Object, false, nil, func(ctx context.Context, found *Found) { s.searchWay(ctx, found, way) }}
		if len(way.Clues.Empties) > 0 { // a truncate takes longer the more plans the server has made
			plain = slices.Insert(plain, 0, unit)
		} else {
			plain = append(plain, unit)
		}
	}
	for _, table := range s.book.Catalog.Relations {
		if table.Kind == catalog.ForeignTable && table.Parent == nil && s.Stage.Serves(table.Schema) {
			plain = append(plain, Unit{table.Object(), false, nil, func(_ context.Context, found *Found) { s.searchForeign(found, table) }})
		}
	}
	return slices.Concat(plain, deep, []Unit{{catalog.AuthUsers, true, nil, s.searchSignUp}})
}

// Do runs one unit. The error says that the session cannot go on.
func (s *Search) Do(ctx context.Context, unit Unit) (found Found, err error) {
	s.retries, s.cut = map[*fixture.Person]int{}, ""
	s.Stage.Remembering(ctx, func() {
		s.World.Afresh(unitLane, func() { unit.work(ctx, &found) })
	})
	if s.cut != "" {
		found.gap(unit.Object, "", s.cut)
	}
	return found, s.Stage.Err()
}

// The lanes in which values are minted: for one unit, for what any unit may ask about, and for the states that a call is made in,
// which must not hold its arguments by chance.
const unitLane, sharedLane, statesLane = 0, 1, 2

// Of gives the subjects that hold a relation's rows: one for a table, and one for each bucket or topic.
func (s *Search) Of(relation *catalog.Relation) []*Subject { return s.byTable[relation] }

// upTo gives the first n of a list, or all of a shorter one.
func upTo[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// firstOf gives the first of a list, or the zero value.
func firstOf[T any](list []T) (first T) {
	if len(list) > 0 {
		first = list[0]
	}
	return first
}

// subjectOf gives the first subject of a table.
func (s *Search) subjectOf(t *owners.Table) *Subject {
	if t == nil || len(s.byTable[t.Relation]) == 0 {
		return nil
	}
	return s.byTable[t.Relation][0]
}
