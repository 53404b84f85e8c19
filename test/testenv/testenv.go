// Package testenv finds what tests need from outside the module. Where something is missing a test skips and says so,
// except in CI, where it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
)

// Root returns the directory that holds go.mod.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			tb.Fatal("no go.mod above the working directory")
		}
		dir = filepath.Dir(dir)
	}
}

// Shared returns a path under ../shared, the conformance cases and public data kept beside the checkout.
func Shared(tb testing.TB, elem ...string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		missing(tb, filepath.Join("..", "shared", filepath.Join(elem[:min(len(elem), 1)]...)))
	}
	return path
}

// Tool returns the path of a program on PATH.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(tb, name+" on PATH")
	}
	return path
}

// built says that this process has brought bin/audit up to date. Asking make again would cost a second each time.
var built atomic.Bool //nolint:gochecknoglobals // It is shared by the tests of a package.

// Binary builds bin/audit, if it is stale, and returns its path.
func Binary(tb testing.TB) string {
	tb.Helper()
	root := Root(tb)
	if !built.Load() {
		if out, err := exec.CommandContext(tb.Context(), Tool(tb, "make"), "-C", root, "build").CombinedOutput(); err != nil {
			tb.Fatalf("make build: %v\n%s", err, out)
		}
		built.Store(true)
	}
	return filepath.Join(root, "bin", "audit")
}

func missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("CI must provide %s", what)
	}
	tb.Skipf("skipped: needs %s", what)
}

// Long skips a test under -short, which is how `make race` leaves out the ones that the race detector makes too slow.
func Long(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("skipped: it is too slow for -short")
	}
}
