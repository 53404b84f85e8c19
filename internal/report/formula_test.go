package report

import (
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
)

// What is folded is only written without -v, and a formula's table is no format of a report.
func TestSizesAndConstraintsStayText(t *testing.T) {
	const s = awkward
	step := finding.SidecarWorking{Key: s, Containers: []string{s}, Mode: s, Aggregate: s, Expression: s, Result: s}
	unmet := finding.Finding{Rule: "constraint/violated", Level: finding.Error, Subject: s, Unmet: &finding.Unmet{
		Name: s, Expected: s, Document: s, Snapshot: s, Remediation: s, Readings: []finding.Reading{{Value: s, Nodes: []string{s}, Count: 1}},
	}}
	r := &finding.Report{Findings: []finding.Finding{unmet, unmet}, Tables: finding.Tables{
		Sidecars: []finding.Sidecar{{Workload: s, Container: s, SidecarSet: s, Working: []finding.SidecarWorking{step}}},
		Recipes:  []finding.Recipe{{Document: "RecipeMetadata/" + s, Snapshot: s}},
	}}
	var formula strings.Builder
	err := WriteFormula(&formula, &finding.FormulaTable{
		Expression: s, Key: "requests.cpu", SidecarSet: s, Container: s, Replaces: s,
		Workloads:  []finding.FormulaWorkload{{Workload: s, Before: "1", After: "2", Working: &step}},
		Namespaces: []finding.FormulaNamespace{{Namespace: s, Reasons: []string{s}, Quotas: []finding.FormulaQuota{{Name: s}}}},
	}, r, Options{})
	if err != nil {
		t.Fatal(err)
	}
	text, markdown := render(t, "text", r, Options{}), render(t, "markdown", r, Options{})
	for _, written := range []string{text, markdown} {
		contains(t, written, "fails 2 constraints", "Sidecars", "Recipes that applied")
	}
	lacks(t, markdown, "<img", "[a](b)")
	for _, written := range []string{text, markdown, formula.String()} {
		lacks(t, written, "\x1b", "\r", "\u202e", "##[")
		for line := range strings.Lines(written) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("a workflow command: %s", line)
			}
		}
	}
}
