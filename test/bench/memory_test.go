//go:build unix

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// memoryWithWorkers runs a command once more, and returns the most megabytes that it and its children held together. It
// samples their proportional set sizes, which count a shared page once. Only Linux has them: elsewhere the result is 0.
func memoryWithWorkers(b *testing.B, c command) float64 {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	most := 0
	for {
		select {
		case err := <-done:
			if err != nil {
				b.Fatal(err)
			}
			return float64(most) / 1024
		case <-time.After(20 * time.Millisecond):
			most = max(most, kilobytesOf(strconv.Itoa(cmd.Process.Pid)))
		}
	}
}

// kilobytesOf counts a process that has just ended as empty.
func kilobytesOf(pid string) int {
	rollup, _ := os.ReadFile(filepath.Join("/proc", pid, "smaps_rollup"))
	_, rest, _ := strings.Cut(string(rollup), "\nPss:")
	number, _, _ := strings.Cut(rest, "kB")
	total, _ := strconv.Atoi(strings.TrimSpace(number))
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", "children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += kilobytesOf(child)
		}
	}
	return total
}
