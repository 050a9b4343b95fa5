package owners

import "slices"

// AuditLog is the table in which the Auth service says what each user did. It names them only inside a document.
const AuditLog = "auth.audit_log_entries"

// findAccounts lists the Auth service's tables about users, such as their sessions, that the project's code names.
func (m *Model) findAccounts() {
	for _, relation := range m.Book.Catalog.Relations {
		t := m.tables[relation]
		if t == nil || t == m.Users || !t.Platform || t.Schema != m.Users.Schema || !slices.Contains(m.Book.All().Reads, relation) {
			continue
		}
		if t.Column("user_id") != nil {
			t.Owner = &Link{From: t, Columns: []string{"user_id"}, To: m.Users, ToColumns: []string{"id"}}
			t.Links = []*Link{t.Owner}
		} else if t.Object() != AuditLog {
			continue
		}
		t.By, m.Accounts = User, append(m.Accounts, t)
	}
}

// Account reports whether a table is one of the model's Accounts.
func (t *Table) Account() bool { return t.Platform && t.By == User && !t.Personal }

// ByPath reports whether a table is one of Supabase's in which only a row's name says whose it is, as with a file or a message.
func (t *Table) ByPath() bool { return t.Platform && t.By == Nobody }
