package act

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgassay/pgassay/internal/pg/catalog"
	"github.com/pgassay/pgassay/internal/probe/fixture"
)

// sourceOf gives all the names and code of a database as one text.
func sourceOf(c *catalog.Catalog) string {
	var all strings.Builder
	for _, f := range c.Functions {
		all.WriteString(strings.ReplaceAll(f.Definition, "''", "'") + "\n")
	}
	for _, r := range c.Relations {
		fmt.Fprintln(&all, r.Object(), r.Definition)
		for _, column := range r.Columns {
			fmt.Fprintln(&all, column.Name, column.TypeSQL, column.Default)
		}
		for _, policy := range r.Policies {
			fmt.Fprintln(&all, policy.Name, policy.Using, policy.WithCheck)
		}
	}
	return all.String()
}

const withheld = "…"

var (
	quoted    = regexp.MustCompile(`"[^"]*"`)
	dataValue = regexp.MustCompile(`(?s)[:"].*|\b\d.*`)
)

// Describe gives an error for a record. A message may quote a stored row, so it keeps only what Postgres says in its own
// words and what also stands in the project's code.
func (s *Stage) Describe(err error) string {
	var failure *pgconn.PgError
	if !errors.As(err, &failure) || failure.Code == "" {
		return err.Error()
	}
	key := failure.Code + failure.Message
	if _, done := s.described[key]; !done {
		s.described[key] = fmt.Sprintf("%s (SQLSTATE %s)", s.redact(failure), failure.Code)
	}
	return strings.Replace(err.Error(), failure.Error(), s.described[key], 1)
}

func (s *Stage) redact(failure *pgconn.PgError) string {
	message := failure.Message
	switch class := failure.Code[:2]; {
	case s.outbound(failure):
		return "it would call out of the database, so it was stopped"
	case strings.HasPrefix(failure.Routine, "exec_stmt_"):
		words, kept := strings.SplitAfter(message, " "), ""
		for len(words) > 0 && strings.Contains(s.source, kept+words[0]) {
			kept, words = kept+words[0], words[1:]
		}
		if len(words) > 0 {
			kept += withheld
		}
		return kept
	case class == "23": // the values are in the error's detail
		return message
	case class == "42" && strings.Count(message, `"`)%2 == 0:
		return quoted.ReplaceAllStringFunc(message, func(name string) string {
			if inner := strings.Trim(name, `"`); strings.Contains(s.source, inner) || strings.Contains(inner, fixture.MarkPrefix) {
				return name
			}
			return withheld
		})
	}
	return dataValue.ReplaceAllStringFunc(message, func(rest string) string {
		if rest[0] == ':' {
			return ""
		}
		return withheld
	})
}
