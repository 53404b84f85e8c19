//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// BenchmarkWaivers audits 3,000 namespaces that are each over their quota, with a waiver for each and with none.
func BenchmarkWaivers(b *testing.B) {
	const namespaces = 3000
	const header = "apiVersion: audit.k8s.local/v1alpha1\nkind: Audit\nspec:\n  waivers:\n"
	var manifests, waivers strings.Builder
	for i := range namespaces {
		fmt.Fprintf(&manifests, `---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute, namespace: team-%d}, spec: {hard: {requests.cpu: 1}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: team-%[1]d}, spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 2}}}]}}
`, i)
		resource := []string{"ResourceQuota/team-%d/compute", "*/team-%d/*"}[i%2]
		fmt.Fprintf(&waivers, "    - {rule: quota/exceeded, resource: '"+resource+"', key: requests.cpu, upTo: 2, reason: Soon}\n", i)
	}
	dir := b.TempDir()
	for name, text := range map[string]string{"all.yaml": manifests.String(), ".waivers": header + waivers.String(), ".none": header} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	audit := func(config string, waived int) command {
		return command{
			name: config, dir: dir, args: []string{testenv.Binary(b), "--format", "json", "--config", "." + config, "."},
			check: func(b *testing.B, stdout []byte) {
				var got finding.Report
				if err := json.Unmarshal(stdout, &got); err != nil || len(got.Waived) != waived || len(got.Findings) != namespaces-waived {
					b.Fatalf("%d findings and %d waived: %v", len(got.Findings), len(got.Waived), err)
				}
			},
		}
	}
	results := compare(b, audit("waivers", namespaces), audit("none", 0))
	reportRatio(b, "x-none", results[0], results[1])
}
