//go:build unix

package bench

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
)

// released is the commit of the latest release.
const released = "f810ab0"

// BenchmarkRelease holds the work tree against the latest release.
func BenchmarkRelease(b *testing.B) {
	clone := b.TempDir()
	for _, args := range [][]string{
		{"git", "clone", "--quiet", "--no-checkout", testenv.Root(b), clone},
		{"git", "-C", clone, "checkout", "--quiet", released},
		{"make", "-C", clone, "build"},
	} {
		if out, err := exec.CommandContext(b.Context(), testenv.Tool(b, args[0]), args[1:]...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	for name, objects := range map[string]int{"1": 1, "10000": 10_000} {
		b.Run(name, func(b *testing.B) {
			dir := fleet(b, objects)
			earlier := auditFleet(b, "released", dir)
			earlier.args[0] = filepath.Join(clone, "bin", "audit")
			// The difference is smaller than the spread of single runs.
			results := compareOver(b, 101, auditFleet(b, "audit", dir), earlier)
			reportRatio(b, "times-longer", results[0], results[1])
		})
	}
}
