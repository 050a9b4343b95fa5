package server

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/pgassay/pgassay/internal/base/text"
	"github.com/pgassay/pgassay/internal/supabase/baseline"
)

//go:embed postgresql.conf
var settings string

// The superuser has no password. It can only come in by the socket, which lies in the private data directory.
const hba = "local all,replication " + baseline.Superuser + " trust\n" +
	"host all " + baseline.Superuser + " all reject\n" +
	"host all all 127.0.0.1/32 md5\n"

// postmaster is a running postgres process.
type postmaster struct {
	port   int
	cancel func()
	exited chan struct{}
}

func (p *postmaster) stop() {
	p.cancel()
	<-p.exited
}

var errPortTaken = errors.New("is in use")

// launch starts postgres and waits until it takes connections.
func (k *keeper) launch(ctx context.Context) (*postmaster, error) {
	tree, err := plantTree(filepath.Join(k.Dir, "tree"), k.Install, k.Extensions)
	if err != nil {
		return nil, err
	}
	// Another process may take a free port before postgres does.
	for tries := 1; ; tries++ {
		port, err := freePort()
		if err != nil {
			return nil, err
		}
		server, err := k.launchOn(ctx, tree, port)
		if !errors.Is(err, errPortTaken) || tries == 10 {
			return server, err
		}
	}
}

func (k *keeper) launchOn(ctx context.Context, tree tree, port int) (*postmaster, error) {
	conf := fmt.Sprintf("%sport = %d\nunix_socket_directories = %s\n", settings, port, QuoteSetting(`"`+k.data()+`"`))
	log, err := os.Create(filepath.Join(k.Dir, "postgres.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	err = errors.Join(k.account.writeFile(filepath.Join(k.data(), "postgresql.conf"), []byte(conf)),
		k.account.writeFile(filepath.Join(k.data(), "pg_hba.conf"), []byte(hba)))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	cmd := k.command(ctx, tree.program, "-D", k.data())
	cmd.Args[0], cmd.Stderr = tree.self, log
	if k.Confine {
		err = k.confine(cmd)
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	server := &postmaster{port: port, cancel: cancel, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(server.exited)
	}()
	for !k.ready() {
		select {
		case <-server.exited:
			cancel()
			return nil, startError(log.Name(), port)
		case <-time.After(time.Millisecond):
		}
	}
	return server, nil
}

func (k *keeper) ready() bool {
	status, _ := os.ReadFile(filepath.Join(k.data(), "postmaster.pid"))
	return bytes.HasSuffix(bytes.TrimSpace(status), []byte("\nready"))
}

func startError(logPath string, port int) error {
	log, _ := os.ReadFile(logPath)
	if bytes.Contains(log, []byte("could not create any TCP/IP sockets")) {
		return fmt.Errorf("port %d %w", port, errPortTaken)
	}
	return fmt.Errorf("postgres did not start: %s", text.Clip(strings.TrimSpace(string(log)), 1000))
}

// command prepares a program of the install. It gets none of the caller's environment but its library path,
// and is told to quit at once when ctx ends.
func (k *keeper) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	// Left to itself, glibc hands the planner's memory back to the kernel after each statement, and asks for it again.
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC", "MALLOC_TRIM_THRESHOLD_=67108864", "MALLOC_MMAP_THRESHOLD_=16777216"}
	if path := os.Getenv("LD_LIBRARY_PATH"); path != "" {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+path)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: k.account.credential(), Setpgid: true}
	endWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGQUIT) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
