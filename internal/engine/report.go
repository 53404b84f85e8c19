package engine

import (
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

func (r *run) report() *finding.Report {
	in := r.target.Input
	report := &finding.Report{
		Version:  finding.FormatVersion,
		Summary:  finding.Summary{Files: in.Files, Objects: r.read, Skipped: len(in.Skipped)},
		Targets:  []string{r.target.Name},
		Findings: r.withMistakes(r.results.findings),
		Tables:   r.results.tables,
		Skipped:  in.Skipped,
		Rules:    r.engine.Rules(),
		Objects:  r.env.Inventory.Objects(),
		Lost:     r.mayLackAnything(),
	}
	for _, p := range r.problems {
		if p.Object == nil || !isContext(p.Object) || p.Lost || p.Owner != nil {
			report.Findings = append(report.Findings, r.fromProblem(p))
		}
	}
	report.Findings = Ordered(report.Findings)
	report.ClusterQuotas = slices.DeleteFunc(report.ClusterQuotas, r.isOfOtherTargets)
	report.Deployers = r.deployers()
	report.Uncounted = r.uncounted()
	report.InputGaps = r.eachInputGap()
	report.SortRows()
	report.Owners = r.ownerSums(report.Reservations)
	concealFilled(report)
	r.addDigests(report)
	report.SetTarget(r.target.Name)
	report.Recount()
	return report
}

// isOfOtherTargets reports whether a cluster quota was borrowed for nothing, since it selects no namespace here.
func (r *run) isOfOtherTargets(row finding.ClusterQuota) bool {
	o := r.env.Inventory.Get(manifest.ClusterQuotaType, "", row.Name)
	return o != nil && o.Borrowed && row.Complete && len(row.Namespaces) == 0
}

// Ordered sorts findings, drops repeats, and gives those that would share an id one each.
func Ordered(findings []finding.Finding) []finding.Finding {
	slices.SortFunc(findings, finding.Compare)
	findings = slices.CompactFunc(findings, func(a, b finding.Finding) bool { return finding.Compare(a, b) == 0 })
	seen := make(map[string]int, len(findings))
	for i := range findings {
		id := findings[i].ID
		if seen[id]++; seen[id] > 1 {
			findings[i].ID = hashID(id, strconv.Itoa(seen[id]))
		}
	}
	return findings
}
