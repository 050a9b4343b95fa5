package conn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Layers runs attempts in a session, and undoes them. While it is holding, the layers that an attempt starts with stay in force
// under savepoints, so that the next one sends only those that differ. Whoever else needs the session gets it from Bare.
type Layers struct {
	session *Session
	holding bool
	open    bool     // there is a savepoint before each held layer, and one after them all
	held    []string // in force now
	failed  bool     // the last attempt is still to be undone, which the next one does on its way
}

// NewLayers takes a session over.
func NewLayers(session *Session) *Layers { return &Layers{session: session} }

// Attempt is what came of some statements.
type Attempt struct {
	Results []*pgconn.Result // of those that ran now and did not fail, which leaves out the held layers
	Failure error
	MadeUp  []string // the stand-ins that made up an answer
}

// Hold runs work with holding switched on or off, and leaves nothing held.
func (l *Layers) Hold(ctx context.Context, holding bool, work func()) {
	defer func(was bool) { l.Bare(ctx); l.holding = was }(l.holding)
	l.Bare(ctx)
	l.holding = holding
	work()
}

// Bare undoes the held layers, and gives the session. Should that fail, so does the session's next statement.
func (l *Layers) Bare(ctx context.Context) *Session {
	if l.open {
		_, _ = l.session.Exec(ctx, l.backTo(0, false))
	}
	return l.session
}

// backTo gives the statements that undo all but the first n layers, and takes them as run.
func (l *Layers) backTo(n int, open bool) string {
	if l.held, l.open, l.failed = l.held[:n], open, false; open {
		return "rollback to " + savepoint(n)
	}
	return "rollback to " + savepoint(0) + "; release " + savepoint(0)
}

func savepoint(n int) string { return fmt.Sprint("pgassay_layer", n) }

// Try runs some layers of statements, then the last, and undoes the last before anything else is run. The error says that it could not.
func (l *Layers) Try(ctx context.Context, layers []string, last string) (Attempt, error) {
	if !l.holding {
		layers, last = nil, strings.Join(append(slices.Clip(layers), last), ";\n")
	}
	shared := 0
	for shared < min(len(layers), len(l.held)) && layers[shared] == l.held[shared] {
		shared++
	}
	var sql []string
	laid := shared // the number of the last savepoint that stands
	if !l.open {
		sql, laid = []string{"savepoint " + savepoint(0)}, -1
	} else if shared < len(l.held) || l.failed {
		sql = []string{l.backTo(shared, true)}
	}
	for i := shared; i < len(layers); i++ {
		sql = append(sql, layers[i], "savepoint "+savepoint(i+1))
	}
	l.held = slices.Clone(layers)
	sql = append(sql, last, l.backTo(len(layers), l.holding))
	l.session.MadeUp() // what came before is not this attempt's
	all, failure := l.session.PgConn().Exec(ctx, strings.Join(sql, ";\n")).ReadAll()

	attempt := Attempt{Failure: failure, MadeUp: l.session.MadeUp()}
	for _, result := range all {
		switch tag := result.CommandTag.String(); {
		case tag == "SAVEPOINT":
			laid++
		case result.Err == nil && !slices.Contains([]string{"ROLLBACK", "RELEASE"}, tag):
			attempt.Results = append(attempt.Results, result)
		}
	}
	saved := laid >= 0
	if len(attempt.MadeUp) > 0 || !saved { // a layer that is not run again would not say so again
		laid = shared
	}
	if failure == nil && laid == len(layers) {
		return attempt, nil
	}
	if l.holding && saved {
		l.held, l.failed = l.held[:laid], true
		return attempt, nil
	}
	if _, err := l.session.Exec(ctx, l.backTo(laid, l.holding)); err != nil {
		return attempt, fmt.Errorf("undo an attempt: %w", errors.Join(failure, err))
	}
	return attempt, nil
}
