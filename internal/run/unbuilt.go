package run

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// noteUnbuilt tells the reader of a finding in one of these files that it may be in a patch or a leftover.
func noteUnbuilt(findings []finding.Finding, files []string) {
	const note = "no kustomize build of this run reads this file, so it was audited as it stands"
	unbuilt := make(map[string]bool, len(files))
	for _, file := range files {
		unbuilt[file] = true
	}
	for i, f := range findings {
		if unbuilt[f.Location.File] && f.Rule != document.RuleUnrendered {
			findings[i].Notes = append(slices.Clip(f.Notes), note)
		}
	}
}
