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

const nodeConstraints = `apiVersion: audit.k8s.local/v1alpha1
kind: Constraints
metadata: {name: platform}
spec:
  constraints:
    - {name: K8s.node.kubelet-version, value: ">= 1.32"}
    - {name: OS.release.VERSION_ID, value: "24.04"}
    - {name: K8s.node.source-node, value: "!= retired"}
    - {name: NodeTopology.summary.label-count, value: ">= 1"}
    - {name: NodeTopology.gpu-nodes.label, value: "kubernetes.io/hostname,!example.com/drain"}
    - {name: NodeTopology.gpu-nodes.label, value: "zone in (z0,z1)"}
`

const listedNode = `- apiVersion: v1
  kind: Node
  metadata:
    name: node-%[1]d
    labels: {kubernetes.io/hostname: node-%[1]d, zone: z%[2]d, nvidia.com/gpu.present: "true"}
  spec: {providerID: "aws:///z%[2]d/i-%[1]d"}
  status:
    nodeInfo: {kubeletVersion: v1.3%[2]d.1-eks-113cf36, osImage: Ubuntu 24.04.3 LTS}
`

// BenchmarkConstraintNodes shows that the cost of constraints grows with the Nodes and no faster.
func BenchmarkConstraintNodes(b *testing.B) {
	results := compare(b, auditNodes(b, 500), auditNodes(b, 5000))
	reportRatio(b, "growth", results[1], results[0])
}

func auditNodes(b *testing.B, n int) command {
	b.Helper()
	var text strings.Builder
	text.WriteString(nodeConstraints + "---\napiVersion: v1\nkind: List\nitems:\n")
	for i := range n {
		fmt.Fprintf(&text, listedNode, i, i%4)
	}
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "cluster.yaml"), []byte(text.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	return command{
		name:  fmt.Sprintf("nodes%d", n),
		dir:   dir,
		args:  []string{testenv.Binary(b), "--format", "json", "."},
		check: constraintRows(4, 2),
	}
}

// BenchmarkConstraintRecipes checks AICR's own overlays against a real cluster.
func BenchmarkConstraintRecipes(b *testing.B) {
	compare(b, command{
		name:  "overlays",
		dir:   testenv.Shared(b, "data", "aicr"),
		args:  []string{testenv.Binary(b), "--format", "json", "--snapshot", "snapshots/h100.yaml", "overlays"},
		check: constraintRows(13, 6),
	})
}

func constraintRows(passed, failed int) func(*testing.B, []byte) {
	return func(b *testing.B, stdout []byte) {
		b.Helper()
		var report finding.Report
		if err := json.Unmarshal(stdout, &report); err != nil {
			b.Fatal(err)
		}
		counts := map[string]int{}
		for _, row := range report.Constraints {
			counts[row.Status]++
		}
		if counts["pass"] != passed || counts["fail"] != failed || counts["error"] != 0 {
			b.Fatalf("rows: %v, want %d that pass and %d that fail", counts, passed, failed)
		}
	}
}
