//go:build unix

// Package bench times the built binary beside the programs it is compared with. Run it with `make bench`.
package bench

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/manifest-audit/audit/test/testenv"
)

type command struct {
	name string
	dir  string
	args []string
	// check judges the output of the first round. A time is reported only for a right answer.
	check func(b *testing.B, stdout []byte)
}

type measurement struct {
	wall time.Duration
	// megabytes is the peak resident set.
	megabytes float64
}

// compare is compareOver with five rounds, which is enough where the ratio is large.
func compare(b *testing.B, commands ...command) []measurement {
	b.Helper()
	return compareOver(b, 5, commands...)
}

// compareOver runs the commands in turn, so that a slow spell of the machine hits them alike. It reports each one's median
// wall time and largest memory, and returns them.
func compareOver(b *testing.B, rounds int, commands ...command) []measurement {
	b.Helper()
	runs := make([][]measurement, len(commands))
	for round := range rounds {
		for i, c := range commands {
			m, stdout := measure(b, c)
			if round == 0 && c.check != nil {
				c.check(b, stdout)
			}
			runs[i] = append(runs[i], m)
		}
	}
	results := make([]measurement, len(commands))
	for i, c := range commands {
		slices.SortFunc(runs[i], func(x, y measurement) int { return cmp.Compare(x.wall, y.wall) })
		results[i].wall = runs[i][rounds/2].wall
		for _, m := range runs[i] {
			results[i].megabytes = max(results[i].megabytes, m.megabytes)
		}
		b.ReportMetric(results[i].wall.Seconds(), c.name+"-s")
		b.ReportMetric(results[i].megabytes, c.name+"-MB")
	}
	b.ReportMetric(0, "ns/op")
	return results
}

// reportRatio reports how many times longer x took than y.
func reportRatio(b *testing.B, unit string, x, y measurement) {
	b.Helper()
	b.ReportMetric(x.wall.Seconds()/y.wall.Seconds(), unit)
}

// measure runs a command once. Exit code 1 means findings, and is no failure.
func measure(b *testing.B, c command) (measurement, []byte) {
	b.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(b.Context(), c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, &stdout, &stderr
	forgetOwnPeak()
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	var exit *exec.ExitError
	if err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
		b.Fatalf("%v: %v\n%s", c.args, err, stderr.Bytes())
	}
	kilobytes := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		kilobytes /= 1024
	}
	return measurement{wall: wall, megabytes: kilobytes / 1024}, stdout.Bytes()
}

// forgetOwnPeak keeps this process out of a measurement: Linux starts a child's peak memory at its parent's.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // Other systems have no such file.
}

// fleet generates a repository of n objects and returns its directory. Its right sums are in <directory>.expected.json.
func fleet(b *testing.B, n int, flags ...string) string {
	b.Helper()
	dir := filepath.Join(b.TempDir(), "fleet")
	args := append([]string{testenv.Shared(b, "tools", "gen-fleet"), dir, strconv.Itoa(n)}, flags...)
	if out, err := exec.CommandContext(b.Context(), testenv.Tool(b, "python3"), args...).CombinedOutput(); err != nil {
		b.Fatalf("gen-fleet: %v\n%s", err, out)
	}
	return dir
}

// writeFile makes the directories above the file too.
func writeFile(b *testing.B, path, text string) {
	b.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o750)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
}
