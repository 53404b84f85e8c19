package differential

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/cli"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/scenario/scheduling"
)

// claims are what a report says about the workloads of a case.
type claims struct {
	rows   map[*scheduling.Workload]finding.Placement
	proofs []proof
	// stalled are the Deployments whose rollout is said to wait for ever.
	stalled []*scheduling.Workload
}

// proof is the claim that some pod of these workloads stays Pending. It has one unschedulable workload, or a group.
type proof []*scheduling.Workload

// auditCase runs the command on a case's files, which it writes to dir.
func auditCase(dir string, c *scheduling.Case) (*finding.Report, error) {
	for name, text := range c.Files() {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			return nil, err
		}
	}
	var stdout, stderr bytes.Buffer
	code := cli.Run([]string{"--format", "json", "--root", dir, "--config", filepath.Join(dir, scheduling.ConfigFile)}, nil, &stdout, &stderr)
	if code > 1 {
		return nil, fmt.Errorf("audit exits with %d: %s", code, &stderr)
	}
	var report finding.Report
	return &report, json.Unmarshal(stdout.Bytes(), &report)
}

// claimsOf returns an error for a report that leaves a workload out, or that is at odds with itself or with the input.
func claimsOf(c *scheduling.Case, report *finding.Report) (claims, error) {
	said := claims{rows: map[*scheduling.Workload]finding.Placement{}}
	for _, w := range c.Workloads {
		i := slices.IndexFunc(report.Placement, func(row finding.Placement) bool { return row.Workload == w.String() })
		if i < 0 {
			return said, fmt.Errorf("%s has no row", w)
		}
		row := report.Placement[i]
		if err := checkRow(c, w, row); err != nil {
			return said, err
		}
		said.rows[w] = row
		if row.Status == finding.Unschedulable {
			said.proofs = append(said.proofs, proof{w})
		}
	}
	for _, f := range report.Findings {
		switch {
		case f.Rule == "placement/rollout-stalls":
			said.stalled = append(said.stalled, c.WorkloadAt(f.Location.Line))
		case f.Rule == "placement/unschedulable" || f.Rule == "placement/needs-nodes":
			if said.contended(c.WorkloadAt(f.Location.Line)) {
				said.proofs = append(said.proofs, said.groupOf(c, f))
			}
		case f.Level == finding.Error:
			return said, fmt.Errorf("an error that the cluster cannot confirm: %s: %s", f.Rule, f.Message)
		}
	}
	for _, w := range c.Workloads {
		if said.contended(w) && !slices.Contains(slices.Concat(said.proofs...), w) {
			return said, fmt.Errorf("%s is contended, and no finding names it", w)
		}
	}
	return said, nil
}

func checkRow(c *scheduling.Case, w *scheduling.Workload, row finding.Placement) error {
	pods := w.Pods()
	if w.Class() == scheduling.Daemon {
		pods = len(slices.DeleteFunc(standing(c.Nodes), func(node scheduling.Node) bool { return w.DaemonPod(node.Node) == nil }))
	}
	// A workload that is not modelled may be on nodes that its row does not know of.
	if row.Pods != pods && row.Status != finding.PlacementUnknown {
		return fmt.Errorf("%s has %d pods, and its row says %d", w, pods, row.Pods)
	}
	if row.Status == finding.Unschedulable && w.Class() != scheduling.Daemon && (row.Most == nil || *row.Most >= pods) {
		return fmt.Errorf("%s is unschedulable, and has no most below its %d pods", w, pods)
	}
	seats := 0
	for name, n := range row.Nodes {
		if nodeNamed(c.Nodes, name) == nil {
			return fmt.Errorf("%s is put on %s, which is no node", w, name)
		}
		seats += n
	}
	if row.Status == finding.Fits && w.Class() == scheduling.Steady && seats != pods {
		return fmt.Errorf("%s has %d pods, and its witness %d", w, pods, seats)
	}
	return nil
}

func (c claims) contended(w *scheduling.Workload) bool { return c.rows[w].Reason == "contended" }

func (c claims) groupOf(drawn *scheduling.Case, f finding.Finding) proof {
	members := proof{drawn.WorkloadAt(f.Location.Line)}
	for _, related := range f.Related {
		if filepath.Base(related.Location.File) != scheduling.WorkloadsFile {
			continue
		}
		if w := drawn.WorkloadAt(related.Location.Line); c.contended(w) && !slices.Contains(members, w) {
			members = append(members, w)
		}
	}
	return members
}

func standing(nodes []scheduling.Node) []scheduling.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node scheduling.Node) bool { return !node.Standing })
}
