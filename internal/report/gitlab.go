package report

import (
	"bufio"
	"fmt"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

type gitlabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// writeGitLab writes a Code Quality report. It keeps the unchanged findings: GitLab makes its own comparison with the
// target branch's report, and would announce any that were missing as fixed.
func writeGitLab(w *bufio.Writer, r *finding.Report, _ Options) error {
	severities := map[finding.Level]string{finding.Error: "critical", finding.Warning: "minor", finding.Note: "info"}
	fingerprints := distinct{} // equal ones are shown once
	out := newJSONWriter(w)
	out.rows("", len(r.Findings), func(i int) any {
		f := &r.Findings[i]
		issue := gitlabIssue{
			Description: plain(standalone(r, f)), CheckName: f.Rule,
			Fingerprint: fingerprints.of(gitlabFingerprint(f)), Severity: severities[f.Level],
		}
		if chain := ownerChain(f, 1); chain != "" {
			issue.Description += "; deployed by " + sentence(chain)
		}
		if len(f.Remedies) > 0 {
			issue.Description += "; help: " + sentence(f.Help)
		}
		at := anchored(f.Location)
		issue.Location.Path, issue.Location.Lines.Begin = at.File, at.Line
		return issue
	})
	fmt.Fprintln(w)
	return out.err
}

// gitlabFingerprint gives a finding that got worse a new one, because GitLab annotates only those that the base lacks.
// https://gitlab.com/gitlab-org/gitlab/-/blob/v18.0.0-ee/lib/gitlab/ci/reports/codequality_reports_comparer.rb
func gitlabFingerprint(f *finding.Finding) string {
	if f.Change == finding.Worse {
		return manifest.Digest(f.ID, string(f.Change))
	}
	return f.ID
}
