// Package suggest proves that a mutant changes somebody's access, and writes pgTAP files that say who may do what,
// each of which it has seen to pass and to kill.
// It acts through the probe's search, in a session that it is given and whose policies obey the switch.
// It writes a temporary folder of drafts, and new files in the folder that it is given. It overwrites nothing.
package suggest

import (
	"context"

	"github.com/pgassay/pgassay/internal/base/files"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/pg/conn"
	"github.com/pgassay/pgassay/internal/probe/findings"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/supabase/locate"
)

// Options say where the project is, whose settings the probe goes by.
type Options struct {
	Project  files.Folder
	Places   *locate.Index
	Progress func(string)
}

// Finder tries requests in one world of people and rows.
type Finder struct {
	session  *conn.Session
	search   *search.Search
	project  findings.Project
	progress func(string)
	cast     *cast
	names    *names // for the proofs
}

// NewFinder builds the world. Its rows stay until the caller undoes them.
func NewFinder(ctx context.Context, session *conn.Session, c *catalog.Catalog, options Options) (*Finder, error) {
	project, err := findings.Load(options.Project, "")
	if err != nil {
		return nil, err
	}
	project.Origins = options.Places
	looks := project.Search(c)
	looks.Changing = true
	s, err := search.Prepare(ctx, session, refs.Read(c), looks)
	if err != nil {
		return nil, err
	}
	f := &Finder{session: session, search: s, project: project, progress: options.Progress, cast: newCast(s.World)}
	f.names = newNames(s.World, f.cast, cautious)
	return f, nil
}
