//go:build unix

package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// BenchmarkSuggest times --suggest where one namespace is over its quota. It fails above twice a run without.
func BenchmarkSuggest(b *testing.B) {
	b.Run("fleet", func(b *testing.B) {
		dir := fleet(b, 10_000)
		measure(b, command{dir: dir, args: []string{testenv.Binary(b), "fix", "--prefer", "quota", "--write", "."}})
		file, _, scaled := scaledUp(b, dir)
		writeFile(b, file, strings.ReplaceAll(string(scaled), "replicas: 50", "replicas: 5000"))
		compareSuggest(b, dir, 11)
	})
	b.Run("flux", func(b *testing.B) {
		dir := b.TempDir()
		if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(b), "fixtures", "flux"))); err != nil {
			b.Fatal(err)
		}
		compareSuggest(b, dir, 31)
	})
}

func compareSuggest(b *testing.B, dir string, rounds int) {
	plain := command{name: "plain", dir: dir, args: []string{testenv.Binary(b), "--format", "json", "."}}
	suggest := command{name: "suggest", dir: dir, args: append(slices.Clone(plain.args), "--suggest"), check: checkOneFix}
	results := compareOver(b, rounds, plain, suggest)
	reportRatio(b, "suggest/plain", results[1], results[0])
	if results[1].wall > 2*results[0].wall {
		b.Errorf("--suggest takes %v, against %v without", results[1].wall, results[0].wall)
	}
}

// checkOneFix expects that every error is of one overrun, and has its fix.
func checkOneFix(b *testing.B, stdout []byte) {
	var report finding.Report
	if err := json.Unmarshal(stdout, &report); err != nil {
		b.Fatal(err)
	}
	namespaces := map[string]bool{}
	for _, f := range report.Findings {
		if f.Level != finding.Error {
			continue
		}
		if f.Overrun == nil || len(f.Fixes) != 1 {
			b.Fatalf("%s has no fix: %v", f.Message, f.Notes)
		}
		namespaces[f.Overrun.Namespace] = true
	}
	if len(namespaces) != 1 {
		b.Fatalf("over quota: %v, want one namespace", namespaces)
	}
}
