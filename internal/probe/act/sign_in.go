package act

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
	"github.com/pgassay/pgassay/internal/supabase/project"
)

// findHook gives the access token hook. A hosted project may switch it on in the dashboard, so failing a name its shape tells.
func findHook(c *catalog.Catalog, object string) *catalog.Function {
	for _, f := range c.Functions {
		fits := len(f.Args) == 1 && strings.HasPrefix(f.Args[0].Type.Base, "json") && strings.HasPrefix(f.Returns, "json")
		if !fits || f.Platform {
			continue
		}
		shaped := f.Args[0].Name == "event" && strings.Contains(f.Body, "claims") && strings.Contains(f.Body, "user_id")
		if f.Object() == object || object == "" && shaped {
			return f
		}
	}
	return nil
}

var setsRole = regexp.MustCompile(`'\{(claims,\s*)?role\}'|'role'\s*[,\]]`)

// hookRoles gives the roles of the project's policies, and the service role, if a hook sets the role of a token.
func hookRoles(book *refs.Book, hook *catalog.Function) (roles []string) {
	if !slices.ContainsFunc(book.Function(hook).Calls, func(f *catalog.Function) bool { return setsRole.MatchString(f.Body) }) {
		return nil
	}
	for _, relation := range book.Catalog.Relations {
		for _, policy := range relation.Policies {
			roles = append(roles, policy.Roles...)
		}
	}
	return ordered.Distinct(append(roles, Service))
}

// hasTextIDs reports whether users come from a provider whose ids are no UUIDs. Cognito's are.
func hasTextIDs(config project.Config) bool {
	return slices.ContainsFunc(config.ThirdParty, func(provider string) bool { return provider != "aws_cognito" })
}

var sessionUserWord = regexp.MustCompile(`(?i)\bsession_user\b`)

// sessionUser gives the statements after which the project's code sees authenticator as the session user during a request.
// Only a superuser could really change it.
func sessionUser(c *catalog.Catalog) []string {
	var statements []string
	add := func(sql string) {
		if sessionUserWord.MatchString(sql) {
			statements = append(statements, sessionUserWord.ReplaceAllLiteralString(sql, "(pg_temp.pgassay_login())"))
		}
	}
	for _, f := range c.Functions {
		if head, body, _ := strings.Cut(f.Definition, "\n"); !f.Platform && sessionUserWord.MatchString(body) {
			add(body)
			statements[len(statements)-1] = head + "\n" + statements[len(statements)-1]
		}
	}
	for _, r := range c.Relations {
		for _, policy := range r.Policies {
			add(policy.Alter(r, policy.Using, policy.WithCheck))
		}
		if r.Kind == catalog.View && r.Definition != "" {
			// To replace a view takes its options away, unless they are given again.
			options := "(select 'with (' || array_to_string(reloptions, ', ') || ')' from pg_class where oid = %s::regclass)"
			add("do " + fixture.Quote(fmt.Sprintf("begin execute format('create or replace view %%s %%s as %%s', %s, "+options+", %s); end",
				fixture.Quote(r.SQL), fixture.Quote(r.SQL), fixture.Quote(r.Definition))))
		}
	}
	if len(statements) == 0 {
		return nil
	}
	const login = `create function pg_temp.pgassay_login() returns name language sql stable
  return case when current_setting('role') = 'none' then session_user else 'authenticator' end`
	return []string{fixture.Quietly(append([]string{login, "grant execute on function pg_temp.pgassay_login to public"}, statements...)...)}
}
