package run

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/run/advice"
	"github.com/manifest-audit/audit/internal/run/compare"
)

// hasOverrun reports whether a target's report may get advice, for which its objects must be kept.
func hasOverrun(r *finding.Report) bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Overrun != nil })
}

// advise works out how each overrun could fit. Before has no report in a run that is compared with nothing.
func advise(before compare.State, after outcome) {
	if !hasOverrun(after.Report) {
		return
	}
	counterparts := after.Counterparts
	earlierRows := map[string][]finding.Reservation{}
	if before.Report != nil {
		if counterparts == nil {
			counterparts = compare.Counterparts(before, after.State)
		}
		for _, row := range before.Report.Reservations {
			earlierRows[row.Target] = append(earlierRows[row.Target], row)
		}
	}
	targets := map[string]advice.Target{}
	for name, pricer := range after.pricers {
		earlier, isCompared := counterparts[name]
		targets[name] = advice.Target{Name: name, Objects: after.Objects[name], Pricer: pricer, Earlier: earlierRows[earlier], IsCompared: isCompared}
	}
	advice.Give(after.Report, targets)
}
