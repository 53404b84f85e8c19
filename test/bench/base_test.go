//go:build unix

package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// BenchmarkBase times --base on the fleet with one edited file. The aim is at most 2.2 times a plain run.
func BenchmarkBase(b *testing.B) {
	dir := fleet(b, 10_000)
	git := func(args ...string) {
		cmd := exec.CommandContext(b.Context(), testenv.Tool(b, "git"), args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	// The base gets the edit, so that the work tree is the fleet whose sums are known.
	file, original, edited := scaledUp(b, dir)
	write := func(text []byte) {
		if err := os.WriteFile(file, text, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	write(edited)
	git("init", "--quiet")
	git("add", "--all")
	git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "--quiet", "--message=base")
	write(original)

	base := auditFleet(b, "base", dir, "--base", "HEAD")
	base.check = func(b *testing.B, stdout []byte) {
		checkFleet(b, dir, stdout)
		var got finding.Report
		if err := json.Unmarshal(stdout, &got); err != nil || got.Comparison == nil || len(got.Changes) == 0 {
			b.Fatalf("no change is reported: %v", err)
		}
		for _, change := range got.Changes {
			if change.Namespace != filepath.Base(filepath.Dir(file)) {
				b.Fatalf("%s changed, but %s was edited", change.Namespace, file)
			}
		}
	}
	results := compare(b, auditFleet(b, "plain", dir), base)
	reportRatio(b, "base/plain", results[1], results[0])
}

// scaledUp returns the first file with a replica count and no autoscaler, as it is and with that count raised.
func scaledUp(b *testing.B, dir string) (file string, original, edited []byte) {
	b.Helper()
	replicas, autoscaler := regexp.MustCompile(`(?m)^  replicas: \d+`), regexp.MustCompile(`Autoscaler`)
	files, _ := filepath.Glob(filepath.Join(dir, "namespaces", "*", "*.yaml")) // The pattern is valid.
	for _, file := range files {
		if text, err := os.ReadFile(file); err == nil && replicas.Match(text) && !autoscaler.Match(text) {
			return file, text, replicas.ReplaceAll(text, []byte("  replicas: 50"))
		}
	}
	b.Fatal("the fleet has no replica count")
	return "", nil, nil
}
