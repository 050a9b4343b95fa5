// Package hints says what a name suggests. All the words that probe knows are in hints.txt. It touches nothing.
//
// Names come after everything that the schema shows. They choose which state a row starts in and how grave a finding is,
// and never whether an effect is recorded.
package hints

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// Kind is one list of hints.txt.
type Kind string

// The kinds. hints.txt groups and explains them.
const (
	Owner, Author, Speaker, Audit, Member            Kind = "owner", "author", "speaker", "audit", "member"
	Person, Tenant, Invitation, Gift, Lookup         Kind = "person", "tenant", "invitation", "gift", "lookup"
	Identifier, Office, Proprietor, Promoted, Writer Kind = "identifier", "office", "proprietor", "promoted", "writer"
	Role, PlatformRole, ReadingRole                  Kind = "role", "platform_role", "reading_role"
	State, Shared, Private, Live, Ended, Waiting     Kind = "state", "shared", "private", "live", "ended", "waiting"
	Lifecycle, Circle, Writable, Expiry, Future      Kind = "lifecycle", "circle", "writable", "expiry", "future"
	Settled, Dealing, Ledger, Offer, Inbox, Plea     Kind = "settled", "dealing", "ledger", "offer", "inbox", "plea"
	Follow, Log, Billing, RoleTable, Purse           Kind = "follow", "log", "billing", "role_table", "purse"
	Server, PublicFile, Secret, Link, Credential     Kind = "server", "public_file", "secret", "link", "credential"
	Contact, Handle, Email, URL, Display, Power      Kind = "contact", "handle", "email", "url", "display", "power"
	Counter, Standing, File, Joining                 Kind = "counter", "standing", "file", "joining"
	Remark, Exam, Solution, Mark                     Kind = "remark", "exam", "solution", "mark"
	Entitlement, Filler, Preference, Declared        Kind = "entitlement", "filler", "preference", "declared"
	Price, Charge, Stock, Anonymous, Label           Kind = "price", "charge", "stock", "anonymous", "label"
)

//go:embed hints.txt
var source string

type dictionary struct {
	kinds   map[Kind][]string
	english map[string]string
}

var known = sync.OnceValue(func() dictionary {
	d := dictionary{map[Kind][]string{}, map[string]string{}}
	for line := range strings.Lines(strings.ReplaceAll(source, "\n ", " ")) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2 || fields[0] == "#":
		case fields[1] == "=":
			for _, word := range fields[2:] {
				d.english[word] = fields[0]
			}
		default:
			d.kinds[Kind(strings.TrimSuffix(fields[0], ":"))] = fields[1:]
		}
	}
	return d
})

var (
	hump    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	accent  = regexp.MustCompile(`\p{Mn}`)
	letters = regexp.MustCompile(`[a-z]+`)

	glossed sync.Map // by name, since the same few are asked about all the time
)

// Snake gives a name in snake case.
func Snake(name string) string {
	return strings.ToLower(strings.ReplaceAll(hump.ReplaceAllString(name, "${1}_$2"), " ", "_"))
}

// English gives a name as English words in lower case, with an underscore between them.
func English(name string) string {
	if english, ok := glossed.Load(name); ok {
		return english.(string)
	}
	words := letters.FindAllString(Snake(accent.ReplaceAllString(norm.NFD.String(name), "")), -1)
	for i, word := range words {
		if gloss, ok := known().english[word]; ok {
			words[i] = gloss
		} else if gloss, ok := known().english[strings.TrimSuffix(word, "s")]; ok {
			words[i] = gloss + "s"
		}
	}
	glossed.Store(name, strings.Join(words, "_"))
	return strings.Join(words, "_")
}

// Word gives the first word of the kind that one of some names holds, in the singular or the plural, or else "".
func (k Kind) Word(names ...string) string {
	for _, name := range names {
		english := English(name)
		for _, word := range known().kinds[k] {
			if holds(english, word) {
				return word
			}
		}
	}
	return ""
}

func holds(english, word string) bool {
	stem := strings.TrimSuffix(word, "y")
	if !strings.Contains(english, stem) {
		return false
	}
	return slices.ContainsFunc([]string{word, word + "s", word + "es", stem + "ies"}, func(form string) bool {
		return strings.Contains("_"+english+"_", "_"+form+"_")
	})
}

// In reports whether a name holds a word of the kind.
func (k Kind) In(name string) bool { return k.Word(name) != "" }

// Only reports whether a name says nothing but this, as is_premium does and meal_plan does not.
func (k Kind) Only(name string) bool {
	other := func(word string) bool { return !k.In(word) && !Filler.In(word) && !Power.In(word) && !Billing.In(word) }
	return k.In(name) && !slices.ContainsFunc(strings.Split(English(name), "_"), other)
}

// The ranks of roles. A name that says nothing stands between an editor and a plain member.
const (
	Reading = iota - 2
	Plain
	Unranked
	Middle
	High
	Top
)

// Rank says how much a role's name promises.
func Rank(role string) int {
	role = role[strings.LastIndex(role, "=")+1:] // a flag's roles are named as in is_admin=false
	for i, kind := range []Kind{"top_role", "high_role", "middle_role", "", "plain_role", ReadingRole, "low_role"} {
		if kind.In(role) {
			return max(Top-i, Reading)
		}
	}
	return Unranked
}

// Latest reports whether a column's name says that it is overwritten each time that something happens, as last_seen does.
func Latest(column string) bool { return strings.HasPrefix(English(column), "last") }

// IsSecret reports whether a column's name says that to know its value is itself the permission.
func IsSecret(column string) bool {
	return Secret.In(column) && !strings.HasSuffix(Snake(column), "_id") || Link.In(column)
}
