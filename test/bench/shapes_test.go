//go:build unix

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

const (
	workloadFormat = `---
apiVersion: apps/v1
kind: %s
metadata: {name: w%d, namespace: ns%d}
spec:
  template:
    metadata:
      labels: {app: a%d}
    spec:
      nodeSelector: {pool: p%d}
      containers:
      - {name: app, image: app, resources: {requests: {cpu: %s, memory: %dMi}}}
`
	quotaFormat = `---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: ns%d}, spec: {hard: {requests.cpu: "%d"}}}
`
	autoscalerFormat = `---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: w%[1]d, namespace: ns0}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: w%[1]d}, maxReplicas: 3}
`
	sidecarSetFormat = `---
apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata: {name: s%[1]d}
spec:
  selector: {matchLabels: {app: a%[1]d}}
  containers:
  - {name: proxy, image: proxy, resourcesPolicy: {targetContainersMode: sum, resourcesExpr: {requests: {cpu: cpu/2}}}}
`
	nodeFormat = `---
apiVersion: v1
kind: Node
metadata: {name: n%d, labels: {pool: p%d}}
status: {allocatable: {cpu: "8", memory: %dKi}}
`
)

// An awkward input is lopsided in one way. Write makes it at size n, and returns the pods and errors that it has.
type awkward struct {
	name  string
	size  int
	write func(out *bytes.Buffer, n int) (pods, errors int)
}

func awkwardInputs() []awkward {
	return []awkward{
		{"workloads-in-one-namespace", 20_000, func(out *bytes.Buffer, n int) (int, int) {
			for i := range n {
				fmt.Fprintf(out, workloadFormat, "Deployment", i, 0, i, 0, "100m", 1+i%500)
				fmt.Fprintf(out, autoscalerFormat, i)
			}
			fmt.Fprintf(out, quotaFormat, 0, 1)
			return n, 1
		}},
		{"sidecarsets", 500, func(out *bytes.Buffer, n int) (int, int) {
			for i := range n {
				fmt.Fprintf(out, sidecarSetFormat, i)
			}
			for i := range 10 * n {
				fmt.Fprintf(out, workloadFormat, "Deployment", i, i/25, i%n, 0, "100m", 64)
			}
			return 10 * n, 0
		}},
		{"nodes-with-100-daemonsets", 5000, func(out *bytes.Buffer, n int) (int, int) {
			for i := range n {
				fmt.Fprintf(out, nodeFormat, i, i%10, 32_000_000+i)
			}
			for i := range 100 {
				fmt.Fprintf(out, workloadFormat, "DaemonSet", i, i, i, i%10, "100m", 64)
			}
			return 10 * n, 0
		}},
		{"findings", 50_000, func(out *bytes.Buffer, n int) (int, int) {
			for i := range n {
				fmt.Fprintf(out, workloadFormat, "Deployment", i, i/50, i, 0, "1GB", 64)
			}
			return 0, n
		}},
	}
}

// BenchmarkAwkward times each input at its size and at a quarter of it. Growth is 4 or less if the cost is linear.
func BenchmarkAwkward(b *testing.B) {
	for _, input := range awkwardInputs() {
		b.Run(strconv.Itoa(input.size)+"-"+input.name, func(b *testing.B) {
			results := compare(b, input.command(b, "full", input.size), input.command(b, "quarter", input.size/4))
			reportRatio(b, "growth", results[0], results[1])
		})
	}
	b.Run("100-MB-file", func(b *testing.B) {
		results := compare(b, auditFleet(b, "full", fleet(b, 100_000, "--one-file")), auditFleet(b, "quarter", fleet(b, 25_000, "--one-file")))
		reportRatio(b, "growth", results[0], results[1])
	})
}

func (a awkward) command(b *testing.B, name string, n int) command {
	b.Helper()
	var text bytes.Buffer
	wantPods, wantErrors := a.write(&text, n)
	file := filepath.Join(b.TempDir(), "input.yaml")
	if err := os.WriteFile(file, text.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	return command{name: name, args: []string{testenv.Binary(b), "--format", "json", file}, check: func(b *testing.B, stdout []byte) {
		var report finding.Report
		if err := json.Unmarshal(stdout, &report); err != nil {
			b.Fatal(err)
		}
		var pods int
		for _, row := range report.Reservations {
			for _, each := range row.Contributors {
				pods += int(each.Pods.Total)
			}
		}
		if pods != wantPods || report.Summary.Errors != wantErrors {
			b.Fatalf("%d pods and %d errors, want %d and %d", pods, report.Summary.Errors, wantPods, wantErrors)
		}
	}}
}
