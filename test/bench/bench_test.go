//go:build linux

// Package bench measures the binary from outside, beside its peers.
package bench

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/sample"

	"github.com/trowel/trowel/internal/testkit"
)

// cost is what one run of a program took.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

func buildTrowel(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "trowel")
	testkit.Run(b, "go", "build", "-C", testkit.Root(b), "-o", binary, "./cmd/trowel")
	return binary
}

// measure runs a program under GNU time, because a child's own peak of memory starts at its parent's.
func measure(b *testing.B, program string, args ...string) cost {
	b.Helper()
	report := filepath.Join(b.TempDir(), "time")
	cmd := exec.Command(testkit.Tool(b, "time"), append([]string{"-f", "%M", "-o", report, program}, args...)...)
	var said bytes.Buffer
	cmd.Stderr = &said
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s %q: %v\n%s", program, args, err, &said)
	}
	wall := time.Since(start)
	kilobytes := testkit.Must(strconv.ParseFloat(strings.TrimSpace(string(testkit.Must(os.ReadFile(report)))), 64))
	return cost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), kilobytes / 1024}
}

// medianCPU returns the milliseconds of CPU of a run that is too short to measure once.
func medianCPU(b *testing.B, program string, args ...string) float64 {
	var runs []time.Duration
	for range 11 {
		runs = append(runs, measure(b, program, args...).cpu)
	}
	return median(runs).Seconds() * 1000
}

func median[T cmp.Ordered](runs []T) T {
	slices.Sort(runs)
	return runs[len(runs)/2]
}

// openSample returns the sample disc, in memory.
func openSample(b *testing.B) *trowel.Node {
	var demo bytes.Buffer
	testkit.Must(0, sample.Write(&demo))
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	b.Cleanup(tree.Close)
	return tree.OpenReader("demo.iso", bytes.NewReader(demo.Bytes()), int64(demo.Len()))
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
