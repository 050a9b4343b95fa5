// Package bench measures the built tools, each against a baseline taken in the same run.
// A benchmark fails when it misses its target. docs/performance.md gives the method and the figures.
package bench

import (
	"bytes"
	"cmp"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/pgassay/pgassay/internal/testkit"
)

// cost is what one command line took.
type cost struct {
	Wall   time.Duration
	PeakMB float64 // of its largest process; never below this process's own, so write large inputs straight to a file
}

// measure runs a bash line that has to exit 0, with the tools on the PATH and its output discarded.
func measure(b *testing.B, dir, line string, args ...string) cost {
	b.Helper()
	var stderr bytes.Buffer
	cmd := testkit.Command(b, dir, line, args...)
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", line, err, &stderr)
	}
	wall := time.Since(start)
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024 // Linux counts kilobytes, macOS bytes
	}
	return cost{wall, peak / 1e6}
}

// median takes n measurements, and gives the middle time with the highest peak.
func median(n int, once func() cost) cost {
	costs := make([]cost, n)
	for i := range costs {
		costs[i] = once()
	}
	return middle(costs)
}

// inTurn is median for a tool and its baseline. They alternate, so that a slow spell of the machine meets both.
func inTurn(n int, tool, baseline func() cost) (cost, cost) {
	tools, baselines := make([]cost, n), make([]cost, n)
	for i := range n {
		tools[i], baselines[i] = tool(), baseline()
	}
	return middle(tools), middle(baselines)
}

func middle(costs []cost) cost {
	peak := slices.MaxFunc(costs, func(a, b cost) int { return cmp.Compare(a.PeakMB, b.PeakMB) }).PeakMB
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.Wall, b.Wall) })
	return cost{costs[len(costs)/2].Wall, peak}
}

// ratio is how many times as long a took as b.
func ratio(a, b cost) float64 { return a.Wall.Seconds() / b.Wall.Seconds() }

// seconds reports a time.
func seconds(b *testing.B, name string, c cost) { report(b, name+"-s", c.Wall.Seconds()) }

// report logs a figure as well, since a failed benchmark prints no metrics.
func report(b *testing.B, name string, value float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(value, name)
	b.Cleanup(func() {
		if b.Failed() {
			b.Logf("%s = %.3g", name, value)
		}
	})
}

// atMost reports a figure, and fails when it is over its target.
func atMost(b *testing.B, name string, value, target float64) {
	b.Helper()
	report(b, name, value)
	if value > target {
		b.Errorf("%s is %.3g, and the target is at most %g", name, value, target)
	}
}

// atLeast reports a figure, and fails when it is under its target.
func atLeast(b *testing.B, name string, value, target float64) {
	b.Helper()
	report(b, name, value)
	if value < target {
		b.Errorf("%s is %.3g, and the target is at least %g", name, value, target)
	}
}
