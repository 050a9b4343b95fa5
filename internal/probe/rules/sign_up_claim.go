package rules

import (
	"cmp"
	"slices"

	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "sign_up_claim",
	Doc: "A trigger or the access token hook copies a user's metadata, which they choose when they sign up or later, into their " +
		"role, plan or tenant, or hands them another's rows by it. An invitation's token excuses the tenant and not the role. Or it " +
		"trusts an address that fits a loose pattern. It is a leak.",
	Fix: "Give each new user the lowest role and no tenant, whatever raw_user_meta_data says.",
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if e.Attempt != record.TrySignUp {
			return nothing()
		}
		var copied *search.Touch
		verdict := none
		for i := range e.Touches {
			t := &e.Touches[i]
			table := t.Subject.Table
			if table == in.model.Users || len(t.Follows) == 0 {
				continue
			}
			copied = cmp.Or(copied, t)
			for _, name := range t.Follows {
				v := none
				l := table.LinkOn(name)
				m := table.Membership
				if m != nil && t.Points[m.Tenant] == in.Search.World.Owner && (l == m.Tenant || name == m.Role && in.high(t)) {
					v = leak
				} else if holdsPowers(table) && l == nil {
					v = in.empowers(table, table.Column(name), t.New[name])
				}
				if v.Weight() > verdict.Weight() {
					verdict, copied = v, t
				}
			}
		}
		f, found := verdict.on(e, copied, "a new user %s got it copied into their row", e.How)
		if taken := e.Touch(takesOver); taken != nil {
			copied = taken
			f, found = leak.on(e, taken, "a new user %s %s", e.How, deed(e, taken))
		}
		if gain, gained := in.gained(e); gain.Fails() && (gain == leak || !found) {
			f, found = gain.on(e.Then, gained, "a new user %s %s", e.How, deed(e.Then, gained))
			f.Object, f.Op = e.Then.Object(), e.Then.Op
		}
		if found && copied != nil {
			f.Object, f.Op, f.Columns = copied.Subject.Table.Object(), record.Insert, copied.Follows
		}
		f.Cause = "what runs at sign-up trusts what the user sends"
		return f, found
	},
})

// takesOver reports whether a touch deletes another's row, or changes whose it is.
func takesOver(t search.Touch) bool {
	owner := t.Subject.Table.Owner
	moved := t.Op == record.Update && owner != nil && slices.Contains(t.Columns, owner.Columns[0])
	return t.Side == search.Theirs && (t.Op == record.Delete || moved)
}
