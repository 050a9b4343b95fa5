// Package findings runs the search, has the rules judge its effects, and writes them as records: each finding with its cause,
// a script that shows it, the requests that do it, and a fix where one was seen to work. It touches only the session that it is given.
package findings

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/files"
	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/base/text"
	"github.com/pgassay/pgassay/internal/config"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/rules"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/supabase/locate"
	"github.com/pgassay/pgassay/internal/supabase/project"
)

// Project is what a project's files say. The zero value is that of a database with no project.
type Project struct {
	act.Options
	Settings config.Settings
	Origins  *locate.Index
}

// Load reads a project's files, but for the Origins. The settings come from the file of that name when one is given.
func Load(folder files.Folder, settingsFile string) (p Project, err error) {
	if p.Settings, err = config.Load(folder); settingsFile != "" {
		var source string
		if source, err = text.ReadFile(settingsFile); err == nil {
			p.Settings, err = config.ParseFile(settingsFile, source)
		}
	}
	if err != nil || folder.Path == "" {
		return p, err
	}
	p.Project, err = project.Load(folder)
	return p, err
}

// Search gives the options under which the search tries all that the project's files speak of.
func (p Project) Search(c *catalog.Catalog) search.Options {
	o := search.Options{Options: p.Options, Tables: p.Settings.Probe.Tables}
	o.Conditions, o.Columns = map[string][]string{}, map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Settings.Access)) {
		access, object := p.Settings.Access[name], objectOf(name)
		o.Named, o.Conditions[object] = append(o.Named, object), append(o.Conditions[object], []string{}...)
		for _, op := range search.Ops {
			for _, entry := range access.Ops[op] {
				if entry.When != "" {
					o.Conditions[object] = ordered.Add(o.Conditions[object], entry.When)
				}
			}
		}
		o.Columns[object] = access.Protected
	}
	for _, table := range c.Tables() {
		for _, op := range []record.Op{record.Insert, record.Update} {
			void := rules.VoidColumns(p.Origins, table, op, catalog.Authenticated)
			o.Columns[table.Object()] = ordered.Distinct(slices.Concat(o.Columns[table.Object()], void))
		}
	}
	return o
}

// objectOf gives the relation or function that a declaration is of.
func objectOf(name string) string {
	if strings.HasPrefix(name, catalog.StorageObjects+"/") {
		return catalog.StorageObjects
	}
	return name
}

// checkNames refuses declarations that name an object, an operation or a column which the database does not have.
func checkNames(declared config.Declarations, c *catalog.Catalog) error {
	known := map[string]bool{}
	for _, f := range c.Functions {
		known[f.Object()] = true
	}
	for _, r := range c.Relations {
		known[r.Object()] = true
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		access, relation := declared[name], c.Relation(objectOf(name))
		if !known[objectOf(name)] {
			hint := nearest(name, slices.Sorted(maps.Keys(known)), "; write it as schema.name")
			return access.Errorf(nil, "there is no table, view or function %s%s", name, hint)
		}
		for _, op := range append(slices.Clone(search.Ops), record.Call) {
			if access.Ops[op] != nil && (op == record.Call) != (relation == nil) {
				return access.Errorf([]string{string(op)}, "%s takes no %s: a function takes call, and a table or a view the other four",
					name, op)
			}
			for _, entry := range access.Ops[op] {
				if entry.Via != "" && !known[entry.Via] {
					return access.Errorf([]string{string(op), entry.Via}, "there is no table, view or function %s", entry.Via)
				}
				if entry.When != "" && (relation == nil || !relation.IsTable()) {
					return access.Errorf([]string{string(op), "when"}, "when is about the rows of a table, and %s is none", name)
				}
			}
		}
		lists := map[string][]string{"hidden": access.Hidden, "protected": access.Protected}
		for _, key := range slices.Sorted(maps.Keys(lists)) {
			for _, column := range lists[key] {
				if relation == nil || !relation.IsTable() || relation.Column(column) == nil {
					return access.Errorf([]string{key, column}, "%s is no table with a column %s", name, column)
				}
			}
		}
	}
	return nil
}

// nearest names the one of some names that differs from another only in case or by its schema.
func nearest(name string, names []string, otherwise string) string {
	for _, other := range names {
		if strings.EqualFold(other, name) || strings.EqualFold(other, "public."+name) {
			return "; there is " + other
		}
	}
	return otherwise
}

// checkEntries refuses declarations with a bucket or a role that does not exist, or a condition that Postgres does not take.
func checkEntries(ctx context.Context, declared config.Declarations, s *search.Search) error {
	c := s.World.Model.Book.Catalog
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		access, relation := declared[name], c.Relation(objectOf(name))
		isBucket := func(u *search.Subject) bool { return rules.Name(u) == name }
		if name != objectOf(name) && !slices.ContainsFunc(s.Of(relation), isBucket) {
			return access.Errorf(nil, "there is no bucket %s with a policy", strings.TrimPrefix(name, catalog.StorageObjects+"/"))
		}
		roles := rolesOf(s, relation)
		for _, op := range append(slices.Clone(search.Ops), record.Call) {
			for _, entry := range access.Ops[op] {
				if entry.Role != "" && !slices.ContainsFunc(roles, func(role string) bool { return strings.EqualFold(role, entry.Role) }) {
					return access.Errorf([]string{string(op), entry.Role}, "there is no role %s for %s; its roles are: %s",
						entry.Role, name, strings.Join(roles, ", "))
				}
				if entry.Who == config.Member && len(s.World.Model.Memberships) == 0 {
					return access.Errorf([]string{string(op), "member"},
						"no table makes users members of a tenant; name one in probe.tables")
				}
				if entry.When == "" {
					continue
				}
				// It goes in as text, so that it cannot end the statement.
				query := fmt.Sprintf("select from %s %s where (%s\n) limit 0", relation.SQL, relation.Alias(), entry.When)
				block := "declare rows refcursor; begin open rows for execute " + fixture.Quote(query) + "; end"
				if _, err := s.Stage.Ask(ctx, "do "+fixture.Quote(block)); err != nil {
					return access.Errorf([]string{string(op), "when"}, "when is no condition on a row of %s: %v", name, err)
				}
			}
		}
	}
	return nil
}

// rolesOf gives the roles in a table's tenant, or else those of every tenant.
func rolesOf(s *search.Search, relation *catalog.Relation) []string {
	var roles []string
	for _, m := range s.World.Model.Memberships {
		if subjects := s.Of(relation); len(subjects) == 0 || subjects[0].Tenancy == nil || subjects[0].Tenancy == m {
			for _, role := range s.World.Roles(m) {
				roles = ordered.Add(roles, role.Name)
			}
		}
	}
	return roles
}
