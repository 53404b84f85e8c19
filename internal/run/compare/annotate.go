package compare

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// OnEditedLines returns the report with each finding that has an edited field moved there, and its limit as a related
// location. It is for the formats that a code host shows only on the changed lines of a pull request.
func OnEditedLines(r *finding.Report) *finding.Report {
	moved := *r
	moved.Findings = slices.Clone(r.Findings)
	for i := range moved.Findings {
		f := &moved.Findings[i]
		if f.Edited == nil {
			continue
		}
		f.Related = append([]manifest.Related{{Message: "the limit of " + f.Overrun.Limit, Location: f.Location}}, f.Related...)
		f.Location, f.Label = f.Edited.Location, ""
	}
	return &moved
}
