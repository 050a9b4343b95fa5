package bench

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/pgassay/pgassay/internal/stack/server"
	"github.com/pgassay/pgassay/internal/testkit"
)

// BenchmarkSeedUp builds the notes project, with the cache warm.
func BenchmarkSeedUp(b *testing.B) {
	project := filepath.Join(testkit.Root(), "scripts/evals/investigate-database-002-rls-policy-tests/local")
	up := func() cost {
		defer measure(b, project, "seed stop .")
		return measure(b, project, "seed up .")
	}
	up()
	warm, cold := inTurn(9, up, func() cost { return coldStart(b) })
	seconds(b, "cold-start", cold)
	seconds(b, "seed-up", warm)
	atMost(b, "up/cold", ratio(warm, cold), 0.5)
}

// coldStart is what initdb and pg_ctl start take, with nothing synced to disk.
func coldStart(b *testing.B) cost {
	b.Helper()
	install, err := server.FindInstall(0)
	if err != nil {
		b.Fatal(err)
	}
	dir, err := os.MkdirTemp("/tmp", "pgassay-bench-")
	if err != nil {
		b.Fatal(err)
	}
	defer os.RemoveAll(dir)
	owner := unprivileged(b, dir)
	run := func(program string, args ...string) {
		cmd := exec.Command(install.Program(program), append(args, "--pgdata", dir)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	start := time.Now()
	run("initdb", "--no-sync")
	run("pg_ctl", "start", "--wait", "--log", "log", "-o", "-F -h '' -k "+dir)
	defer run("pg_ctl", "stop", "--mode=immediate")
	return cost{Wall: time.Since(start)}
}

// unprivileged gives a folder to the user nobody when this is root, whom Postgres refuses.
func unprivileged(b *testing.B, dir string) *syscall.Credential {
	b.Helper()
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		b.Fatal(err)
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	if err := os.Chown(dir, uid, gid); err != nil {
		b.Fatal(err)
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
