//go:build requests

package findings_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pgassay/pgassay/internal/base/ordered"
	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/testkit"
	"github.com/pgassay/pgassay/internal/testkit/pgtest"
	"github.com/pgassay/pgassay/internal/testkit/probetest"
)

var (
	lite    = flag.String("lite", "", "the folder in which npm has installed @supabase/lite")
	samples = flag.String("samples", "testdata/*/*.sql", "the schemas to probe; NAME.toml beside NAME.sql is its config.toml")
)

// The requests of each leak that ends at a table, a view or a function must show it on a server that we did not write.
func TestRequestsReproduce(t *testing.T) {
	script := filepath.Join(*lite, "replay.mjs")
	testkit.NoError(t, os.WriteFile(script, []byte(probetest.Read(t, "testdata/replay.mjs")), 0o644))
	files, err := filepath.Glob(*samples)
	testkit.NoError(t, err)
	var sent, shown atomic.Int64
	t.Cleanup(func() {
		if fmt.Printf("%d of %d findings were reproduced by their requests\n", shown.Load(), sent.Load()); sent.Load() == 0 {
			t.Error("nothing was replayed")
		}
	})
	for _, file := range files {
		config, _ := os.ReadFile(strings.TrimSuffix(file, ".sql") + ".toml") // most have none
		runs := probetest.Runs(probetest.Read(t, file))
		for i := min(1, len(runs)-1); i < len(runs); i++ {
			t.Run(fmt.Sprint(filepath.Base(file), "/", i), func(t *testing.T) {
				t.Parallel()
				sql := runs[i]
				for line := range strings.Lines(string(config)) {
					sql += "\n-- config.toml: " + line
				}
				build := pgtest.New
				if regexp.MustCompile(`(?i)(create|alter) role`).MatchString(sql) {
					build = pgtest.NewServer
				}
				d := build(t, sql)
				for id, problem := range replay(t, script, d, probetest.Run(t, d, probetest.Folder(t, sql)).Findings) {
					if sent.Add(1); problem == "" {
						shown.Add(1)
					} else {
						t.Errorf("%s: %.600s", id, problem)
					}
				}
			})
		}
	}
}

// replay gives, by its id, what kept each finding from showing.
func replay(t *testing.T, script string, d *pgtest.DB, all []record.Finding) (problems map[string]string) {
	t.Helper()
	all = slices.DeleteFunc(all, func(f record.Finding) bool {
		// The sql makes such a key or token anew, so the request's is another.
		byChance := strings.Contains(f.SQL, "current_setting('pgassay.key") || strings.Contains(f.SQL, " => ((select ")
		return byChance || f.Severity != record.Leak || f.Reach != record.ByAPI ||
			!strings.HasPrefix(f.Request[len(f.Request)-1].Path, "/rest/")
	})
	if len(all) == 0 {
		return nil
	}
	var schemas []string // the first is the one that a request gets when it names none
	for _, f := range all {
		schema, _, _ := strings.Cut(f.Object, ".")
		if headers := f.Request[0].Headers; headers["Accept-Profile"]+headers["Content-Profile"] == "" {
			schemas = slices.Insert(schemas, 0, schema)
		} else {
			schemas = append(schemas, schema)
		}
	}
	schemas = ordered.Distinct(append(schemas, "public"))
	input, err := json.Marshal(map[string]any{"url": d.URL, "schemas": schemas, "findings": all})
	testkit.NoError(t, err)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "node", script)
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(input), &stderr, []string{"HOME=" + t.TempDir(), "DO_NOT_TRACK=1"}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, stderr.Bytes()[max(0, stderr.Len()-1500):])
	}
	lines := bytes.Split(bytes.TrimSpace(out), []byte("\n")) // the server logs before the last line
	testkit.NoError(t, json.Unmarshal(lines[len(lines)-1], &problems))
	return problems
}
