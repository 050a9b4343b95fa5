package owners

import (
	"path"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/probe/hints"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// linkDocuments finds the JSON columns in which policies look for the caller or, where a table has no other link, for a tenant.
func (m *Model) linkDocuments(t *Table) {
	for _, column := range t.Columns {
		if column.Generated || !strings.HasPrefix(column.Type.Base, "json") {
			continue
		}
		pairs := slices.Clone(m.Book.AboutKeys(refs.Col(t.Relation, column.Name)))
		if m.holdsUser(t, column.Name) { // as when the whole document is searched as text
			pairs = append(pairs, [2]refs.Term{{Key: refs.Item}, {Kind: refs.Me}})
		}
		links := slices.DeleteFunc(slices.Clone(pairs), func(pair [2]refs.Term) bool { return m.keyLink(t, pair) == nil })
		if len(links) == 0 {
			continue
		}
		// An object with a key for each user also passes a test that is meant for a list.
		found := best(links, func(pair [2]refs.Term) int {
			key := pair[0].Key
			return score(pair[1].IsCaller(), strings.Contains(key, refs.ByUser), strings.Contains(key, refs.Item))
		})
		l := m.keyLink(t, found)
		l.Columns, l.Many, l.Within, l.Beside = []string{column.Name}, true, found[0].Key, beside(found[0].Key, pairs)
		t.add(l)
	}
}

// keyLink gives where a key of a document leads, by what a policy pairs it with.
func (m *Model) keyLink(t *Table, pair [2]refs.Term) *Link {
	name, other := path.Base(pair[0].Key), pair[1]
	switch {
	case other.Kind == refs.Me:
		return m.toUser("id")
	case other.IsCaller():
		return m.toUser("email")
	case len(t.Links) > 0, hints.Role.In(name), hints.Lookup.In(name), hints.IsSecret(name):
	case other.Kind == refs.Claim && !hints.Role.In(path.Base(other.Name)):
		return &Link{Label: other.Name}
	case other.Kind == refs.Column:
		return m.joinedTo(t, other, false)
	}
	return nil
}

// beside gives the constants that policies look for in the item of a document that holds a reference, such as the role in it.
func beside(within string, pairs [][2]refs.Term) map[string]string {
	constants := map[string]string{}
	end := max(strings.LastIndex(within, refs.Item), strings.LastIndex(within, refs.ByUser))
	for _, pair := range pairs {
		key := pair[0].Key
		sameItem := end >= 0 && strings.HasPrefix(key, within[:end+len(refs.Item)])
		free := key != within || strings.HasSuffix(key, refs.ByUser)
		if unset := constants[key] == "" || constants[key] == "true"; sameItem && free && unset && pair[1].Kind == refs.Const {
			constants[key] = pair[1].Name // every key is first paired with true
		}
	}
	return constants
}
