//go:build unix

package bench

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

const istioEverywhere = `apiVersion: v1
kind: ConfigMap
metadata: {name: istio-sidecar-injector, namespace: istio-system}
data:
  values: |
    {
      "global": {"proxy": {"resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"cpu": "2", "memory": "1Gi"}}}},
      "sidecarInjectorWebhook": {"enableNamespacesByDefault": true}
    }
`

// BenchmarkInjectors audits the fleet of 10,000 objects with an Istio proxy in every pod, beside the fleet without.
func BenchmarkInjectors(b *testing.B) {
	const most = 1.5
	meshed := fleet(b, 10_000)
	writeFile(b, filepath.Join(meshed, "cluster", "istio.yaml"), istioEverywhere)
	results := compareOver(b, 31, auditFleet(b, "fleet", fleet(b, 10_000)), command{
		name:  "istio",
		dir:   meshed,
		args:  []string{testenv.Binary(b), "--format", "json", "."},
		check: checkProxies,
	})
	reportRatio(b, "x-fleet", results[1], results[0])
	if ratio := results[1].wall.Seconds() / results[0].wall.Seconds(); ratio > most {
		b.Errorf("Istio makes the fleet %.2f times as slow, want at most %v", ratio, most)
	}
}

func checkProxies(b *testing.B, stdout []byte) {
	b.Helper()
	var report finding.Report
	if err := json.Unmarshal(stdout, &report); err != nil {
		b.Fatal(err)
	}
	workloads, proxies := 0, 0
	for _, row := range report.Reservations {
		for _, c := range row.Contributors {
			if c.Pod != nil {
				workloads++
			}
		}
	}
	for _, row := range report.Sidecars {
		if row.Container == "istio-proxy" && !row.Assumed {
			proxies++
		}
	}
	if proxies == 0 || proxies != workloads {
		b.Fatalf("%d proxies in %d workloads", proxies, workloads)
	}
}
