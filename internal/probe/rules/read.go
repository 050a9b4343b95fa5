package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/owners"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/probe/search"
	"github.com/pgassay/pgassay/internal/record"
)

var _ = rule(Rule{
	ID: "read",
	Doc: "An outsider reads a row that is another user's or another tenant's. It is a leak when row level security is off, when a " +
		"policy that tells users apart lets them through or is voided by a broader one, or when the row is only in a state that " +
		"rows fall into, such as deleted. A state whose name says nothing makes it a question.",
	Fix: "Enable row level security, and make each select policy compare the row's user or tenant with the caller. Policies add " +
		"up, so drop a broad one.",
	Guess: true,
	Check: func(e *search.Effect, in Intent) (Finding, bool) {
		if !intrusion(e, record.Select) || orphans(e.State) {
			return nothing()
		}
		verdict := in.readVerdict(e)
		asked := verdict == open && (len(e.State) == 0 || in.startsIn(e.State))
		if !verdict.Fails() || asked {
			return nothing()
		}
		f, found := verdict.says("%s %s", who(e), deed(e, direct(e)))
		if e.Elsewhere {
			f.Deed += ", because they are a member of some other tenant"
		}
		return f, found
	},
})

// readVerdict says how grave an outsider's read of a table is. Several rules share it out.
func (in Intent) readVerdict(e *search.Effect) Verdict {
	u := e.Subject
	switch {
	case e.How != "":
		return leak
	case u.Bucket != nil && u.Bucket.Public:
		return none
	case in.commonTopic(e):
		return open
	case !u.Owned():
		return in.unownedRead(e)
	case len(e.State) > 0:
		return in.readInState(e, u)
	case u.Bucket != nil && (in.listsFiles() || hints.PublicFile.In(u.Bucket.ID)) && !in.reserved(u, record.Select):
		return open
	case u.Relation.Platform || !u.Relation.RLS && u.Relation.Parent == nil || e.Elsewhere:
		return leak
	case in.openToAll(u, 0), card(direct(e)):
		return open
	}
	return leak
}

// commonTopic reports whether an effect is on a topic that may be for everybody: the project sends nobody's rows there, and either
// the topic names nobody or its policies do not look at it.
func (in Intent) commonTopic(e *search.Effect) bool {
	u := e.Subject
	return u.Topic != "" && !u.Carries && (len(in.clues(e).Tested) == 0 || !strings.Contains(u.Topic, "<"))
}

// listsFiles reports whether a table that strangers can read holds the addresses of files, which may then be meant for them too.
func (in Intent) listsFiles() bool {
	return slices.ContainsFunc(in.model.Tables, func(t *owners.Table) bool {
		return !t.Personal && slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return hints.File.In(c.Name) }) && in.public(t)
	})
}

// unownedRead judges a read of a table that is nobody's. That is meant, unless the schema says otherwise.
func (in Intent) unownedRead(e *search.Effect) Verdict {
	u := e.Subject
	policies := u.Permissive(record.Select, e.Actor.DatabaseRole())
	secrets, contacts := in.sensitive(direct(e)) // those have a rule of their own
	sent := len(secrets)+len(contacts) == 0 && (hints.Dealing.In(u.Table.Name) || hints.Inbox.In(u.Table.Name))
	broad := slices.ContainsFunc(policies, func(p *catalog.Policy) bool {
		signedIn := !tellsApart(in.book.Policy(p)) && !in.stricter(p) && p.Using != "false" && !namesService(p)
		return p.Using == "true" || sent && signedIn
	})
	voided := func(p *catalog.Policy) bool { // one for all commands may be there for the writes alone, unless it shares the rows out
		return in.stricter(p) && (p.Command == record.Select || in.Search.TiesRow(u, p))
	}
	vacuous := func(p *catalog.Policy) bool {
		column := u.Table.Column(strings.TrimSuffix(strings.TrimPrefix(p.Using, "("), " IS NOT NULL)"))
		return column != nil && column.NotNull && column.Type.Category != "B"
	}
	switch {
	case u.Relation.Platform:
		return none
	case ending(hints.Credential, u.Table.Name) != "" && u.Relation.RLS:
		return open
	case len(e.State) > 0:
		return none
	case in.forServer(u, record.Select), u.Relation.Parent != nil && u.Table.RLS && !in.public(u.Table):
		return leak
	case broad && slices.ContainsFunc(policies, voided):
		return open
	case sent && u.Relation.RLS && in.Can(u, record.Insert, in.Search.World.Anon), slices.ContainsFunc(policies, vacuous):
		return open // visitors can list what other visitors sent in, or a policy looks as if it hid something
	case broad && slices.ContainsFunc(u.Table.Columns, func(c *catalog.Column) bool { return in.withholds(u.Table, c) }):
		return open
	}
	return none
}

// withholds reports whether a column says by its name, or by its values, that some rows are not for all to see.
func (in Intent) withholds(t *owners.Table, c *catalog.Column) bool {
	if choices := in.model.Choices(t, c); c.Type.Category != "B" {
		return slices.ContainsFunc(choices, hints.Private.In) && slices.ContainsFunc(choices, hints.Shared.In)
	}
	return hints.Private.Only(c.Name) || hints.Shared.Only(c.Name) && !hints.Promoted.In(c.Name)
}

// forServer reports whether a policy that lets every role do an operation says by its name that it is for the service role.
func (in Intent) forServer(u *search.Subject, op record.Op) bool {
	return slices.ContainsFunc(u.Permissive(op, catalog.Anon), func(p *catalog.Policy) bool {
		named := hints.Server.In(p.Name) || in.namedAsServers(p)
		return slices.Contains(p.Roles, "public") && named && cmp.Or(p.Using, p.WithCheck) == "true"
	})
}

// namedAsServers reports whether a policy's name starts with a part of the service role's, as that of a policy for that role does.
func (in Intent) namedAsServers(policy *catalog.Policy) bool {
	start := func(p *catalog.Policy) string { first, _, _ := strings.Cut(hints.Snake(p.Name), "_"); return first }
	twin := func(p *catalog.Policy) bool {
		return start(p) == start(policy) && slices.Equal(p.Roles, []string{act.Service})
	}
	return strings.HasPrefix(act.Service, start(policy)+"_") &&
		slices.ContainsFunc(in.model.Tables, func(t *owners.Table) bool { return slices.ContainsFunc(t.Policies, twin) })
}

// stricter reports whether a policy says which user may read which row.
func (in Intent) stricter(p *catalog.Policy) bool {
	clues := in.book.Policy(p)
	return clues.AsksWho() && len(clues.Pairs)+len(clues.Reads) > 0
}

// maxDeferrals bounds a walk from a table to those that its policies defer to.
const maxDeferrals = 8

// openToAll reports whether a table's read rules say in so many words that everybody may read it, or defer to a parent that does,
// and none is there to tell users apart. To ask only whether somebody is signed in says so too, for what is made to be shown.
func (in Intent) openToAll(u *search.Subject, depth int) bool {
	if !u.Relation.RLS {
		return u.Relation.Parent != nil && in.openToAll(in.Search.Of(u.Relation.Root())[0], depth)
	}
	shown := u.Table.Personal || hints.Offer.In(u.Table.Name) || hints.Follow.In(u.Table.Name)
	policies := u.Admitting(record.Select)
	says := func(p *catalog.Policy) bool {
		clues := in.book.Policy(p)
		closed := func(read *catalog.Relation) bool {
			parents := in.Search.Of(read)
			return len(parents) == 0 || parents[0] == u || parents[0].Owned() && !in.openToAll(parents[0], depth+1)
		}
		defers := depth < maxDeferrals && len(clues.Reads) > 0 && !clues.AsksWho() && !slices.ContainsFunc(clues.Reads, closed)
		aboutRow := func(term refs.Term) bool {
			t := in.model.Of(term.Relation)
			if term.Kind != refs.Column || t == nil || !t.Personal {
				return term.Kind == refs.Column
			}
			finds := t.PrimaryKey()
			if t.Owner != nil {
				finds = t.Owner.Columns
			}
			return !slices.Contains(finds, term.Name) && !strings.Contains("BD", t.Column(term.Name).Type.Category) // such as a ban
		}
		// It asks only that they have a profile.
		forUsers := len(clues.Reads) > 0 && !u.Table.Personal && !slices.ContainsFunc(clues.Terms, aboutRow)
		forAll, forSignedIn := p.Using == "true" && !in.forServer(u, record.Select), shown && len(clues.Reads)+len(clues.Tested) == 0
		return forAll || defers || forUsers || forSignedIn
	}
	// A policy for all commands may be there for the writes alone, beside one for select.
	singledOut := slices.ContainsFunc(policies, func(p *catalog.Policy) bool {
		return says(p) && p.Command == record.Select
	})
	voided := func(p *catalog.Policy) bool {
		return in.stricter(p) && !says(p) && (p.Command == record.Select || !singledOut)
	}
	return slices.ContainsFunc(policies, says) && (shown || !slices.ContainsFunc(policies, voided))
}
