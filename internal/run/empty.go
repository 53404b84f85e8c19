package run

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// explainEmpty deals with the targets that are empty because their build failed. Beside a target that has objects, the
// failure says it all. Otherwise the run read nothing, which must fail even if the failure is waived or is in the base.
func explainEmpty(parts []*finding.Report) {
	// The finding about an empty snapshot has a subject.
	empty := func(f finding.Finding) bool { return f.Rule == manifest.RuleNoObjects && f.Subject == "" }
	failed := func(f finding.Finding) bool { return f.Rule == manifest.RuleBuildFailed }
	readSome := slices.ContainsFunc(parts, func(part *finding.Report) bool { return !slices.ContainsFunc(part.Findings, empty) })
	for _, part := range parts {
		switch i := slices.IndexFunc(part.Findings, empty); {
		case i < 0 || !slices.ContainsFunc(part.Findings, failed):
		case readSome:
			part.Findings = slices.Delete(part.Findings, i, i+1)
		default:
			part.Findings[i].Help = "This follows from the build that failed, and goes away with it."
		}
	}
}
