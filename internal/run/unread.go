package run

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// unread returns a report with only those errors and warnings of r which say that input could not be read, built or sized.
// An overrun, or an object that the cluster refuses, takes nothing away from the sums.
//
// The configuration can make one an error. A lower level or a waiver does not get the input read, so r must have none applied.
func (j *Job) unread(r *finding.Report) *finding.Report {
	unreadRules := []string{
		"argocd/invalid-object", "argocd/path-not-found", "engine/evaluation-failed", "flux/invalid-object", "flux/path-not-found",
		"input/build-failed", "input/dropped-content", "input/no-objects", "input/not-a-manifest", "input/not-audited",
		"input/parse-error", "input/unreadable", "input/unrendered", "source/not-fetched",
	}
	hides := map[string]finding.Hides{}
	for _, rule := range r.Rules {
		hides[rule.ID] = rule.Hides
	}
	unread := &finding.Report{Summary: r.Summary, Targets: r.Targets, Rules: r.Rules}
	for _, f := range r.Findings {
		hidesInput := f.Digest != "" && hides[f.Rule] != finding.HidesLimit
		if !hidesInput && !slices.Contains(unreadRules, f.Rule) {
			continue
		}
		if j.Config.Level(f.Rule) == finding.Error && !f.NeverAnError {
			f.Level = finding.Error
		}
		if f.Level != finding.Note {
			unread.Findings = append(unread.Findings, f)
		}
	}
	unread.Recount()
	return unread
}
