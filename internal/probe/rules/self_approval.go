package rules

import (
	"slices"

	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "self_approval",
	Doc: "A member says of a row of their own that it is approved or paid, in a table where only a higher role can change other " +
		"people's rows. Or they set a column that a function is there to set for some roles. It is a question.",
	Fix: "Keep the column at its first value in the WITH CHECK of the policies for a row's author, on insert and on update.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !writesOwn(e) || !e.Allowed() || e.Subject == nil || len(e.Chosen) != 1 {
			return nothing()
		}
		u, name := e.Subject, e.Chosen.Names()[0]
		if !in.Search.Low(u.Table.Tenancy, e.Actor) || !direct(e).Names || in.access(u).Protected != nil {
			return nothing()
		}
		f, found := open.says("%s chose %s in their own row of %s", who(e), showCell(direct(e), name), place(u))
		setter, starts := in.Search.RoleSetter(u, name), slices.Contains(in.model.Default(u.Table, u.Table.Column(name)), e.Chosen[name].Text)
		switch {
		case setter != nil && !starts && !in.Can(u, record.Update, e.Actor):
			f.Deed += ", which " + setter.Object() + " sets for some roles only"
		case e.Chosen[name].IsNull() || !search.Settles(u.Table.Column(name), e.Chosen[name].Text) || !in.keptForTop(u, record.Update, e.Actor):
			return nothing()
		}
		f.Columns = []string{name}
		return f, found
	},
})
