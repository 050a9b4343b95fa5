package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/probe/act"
	"github.com/pgassay/pgassay/internal/probe/fixture"
	"github.com/pgassay/pgassay/internal/probe/refs"
)

// searchVault puts a secret in the Vault under each name that a way may ask for, and looks for it in what outsiders get.
func (s *Search) searchVault(ctx context.Context, found *Found, way *Way, control candidate) {
	if !strings.Contains(way.code, "decrypted_secret") {
		return
	}
	secret := s.World.Mark()
	for _, actor := range []*fixture.Person{s.World.Stranger, s.World.Anon} {
		t := s.call(way, actor, control.setup)
		path := withSecrets(t.Paths[0], s.secretNames(way, t.Paths[0]), secret)
		if e := s.through(ctx, t, path); way.open(actor) && strings.Contains(strings.Join(e.Answer, " "), secret) {
			e.Secret, e.Touches, e.Extra = secret, nil, true
			found.add(e)
		}
	}
}

// secretNames gives the names that a call may ask the Vault for, and one that it cannot know.
func (s *Search) secretNames(way *Way, path act.Path) []string {
	var names []string
	for _, term := range way.Clues.Terms {
		if term.Kind == refs.Column && term.Relation.Schema == "vault" && term.Name == "name" {
			names = append(names, way.Clues.Constants(term)...)
		}
	}
	return ordered.Distinct(slices.Concat(names, texts(path.Last()), []string{s.World.Mark()}))
}

// texts gives those that a call sends.
func texts(m act.Move) (sent []string) {
	for _, arg := range m.Args {
		if arg.Type.Category == "S" {
			sent = append(sent, arg.Value.Text)
		}
	}
	return sent
}

func withSecrets(path act.Path, names []string, secret string) act.Path {
	for _, name := range names {
		path.Given = append(slices.Clip(path.Given), "delete from vault.secrets where name = "+fixture.Quote(name),
			fmt.Sprintf("select vault.create_secret(%s, %s)", fixture.Quote(secret), fixture.Quote(name)))
	}
	return path
}
