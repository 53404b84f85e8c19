//go:build unix

package bench

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// BenchmarkPolicy runs a conftest policy on 10,000 objects through conftest, and through audit with all of its own
// audits. Both must give the same messages.
func BenchmarkPolicy(b *testing.B) {
	dir := fleet(b, 10_000)
	for _, c := range []struct {
		name  string
		flags []string
	}{{"per-object", nil}, {"combined", []string{"--combine"}}} {
		b.Run(c.name, func(b *testing.B) {
			flags := append([]string{"-p", testenv.Shared(b, "bench", "conftest", c.name)}, c.flags...)
			var want []string
			conftest := command{
				name: "conftest", dir: dir,
				args:  slices.Concat([]string{testenv.Tool(b, "conftest"), "test", "-o", "json"}, flags, []string{"."}),
				check: func(b *testing.B, stdout []byte) { want = conftestFailures(b, stdout) },
			}
			audit := auditFleet(b, "audit", dir, flags...)
			audit.check = func(b *testing.B, stdout []byte) {
				checkFleet(b, dir, stdout)
				if got := policyMessages(b, stdout); len(want) == 0 || !slices.Equal(got, want) {
					b.Fatalf("audit says %q, and conftest %q", got, want)
				}
			}
			times := compare(b, conftest, audit)
			reportRatio(b, "times-faster", times[0], times[1])
		})
	}
}

func conftestFailures(b *testing.B, stdout []byte) []string {
	b.Helper()
	var files []struct{ Failures []struct{ Msg string } }
	if err := json.Unmarshal(stdout, &files); err != nil {
		b.Fatal(err)
	}
	var messages []string
	for _, file := range files {
		for _, failure := range file.Failures {
			messages = append(messages, failure.Msg)
		}
	}
	slices.Sort(messages)
	return messages
}

func policyMessages(b *testing.B, stdout []byte) []string {
	b.Helper()
	var report finding.Report
	if err := json.Unmarshal(stdout, &report); err != nil {
		b.Fatal(err)
	}
	var messages []string
	for _, f := range report.Findings {
		if strings.HasPrefix(f.Rule, "policy/") {
			messages = append(messages, f.Message)
		}
	}
	slices.Sort(messages)
	return messages
}
