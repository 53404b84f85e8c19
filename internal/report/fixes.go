package report

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// maxFixLines is the most lines of a fix's diff that a format for people shows.
const maxFixLines = 40

// fixLines returns the lines of a fix's diff, fit to show.
func fixLines(fix finding.Fix) []string {
	lines, rest := head(strings.Split(strings.TrimSuffix(fix.Diff, "\n"), "\n"), maxFixLines)
	for i, line := range lines {
		lines[i] = Lines(clip(line, maxMessage))
	}
	if rest > 0 {
		lines = append(lines, "and "+more(rest, "line"))
	}
	return lines
}

// FixHeading returns the comment that goes above the patch of a fix.
func FixHeading(r *finding.Report, f *finding.Finding, description string) string {
	return fmt.Sprintf("# %s\n# fix: %s\n", headline(r, f), sentence(description))
}

// NoFix returns the two lines that say why a finding stays.
func NoFix(r *finding.Report, f *finding.Finding, why string) string {
	return headline(r, f) + "\n  no fix: " + sentence(why)
}

func headline(r *finding.Report, f *finding.Finding) string {
	return fmt.Sprintf("%s: %s[%s]: %s", short(fileLine(anchored(f.Location))), f.Level, short(f.Rule), plain(standalone(r, f)))
}

// FixSummary returns the line that ends audit fix. Verb says what became of the fixes, and left is the report after them.
func FixSummary(verb string, fixes, files int, left *finding.Report) string {
	if fixes == 0 {
		return "no edit to make; the audit has " + verdict(left)
	}
	return fmt.Sprintf("%s in %s %s; with that the audit has %s", countFixes(fixes), count(files, "file"), verb, verdict(left))
}

func countFixes(n int) string {
	if n == 1 {
		return "1 fix"
	}
	return fmt.Sprintf("%d fixes", n)
}

type sarifFix struct {
	Description     sarifText             `json:"description"`
	ArtifactChanges []sarifArtifactChange `json:"artifactChanges"`
}

type sarifArtifactChange struct {
	ArtifactLocation struct {
		URI string `json:"uri"`
	} `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	DeletedRegion   sarifRegion `json:"deletedRegion"`
	InsertedContent sarifText   `json:"insertedContent"`
}

// sarifFixes returns the different fixes of the findings that make one result.
func sarifFixes(group []*finding.Finding) []sarifFix {
	var fixes []sarifFix
	seen := map[string]bool{}
	for _, f := range group {
		for _, fix := range f.Fixes {
			if key := fmt.Sprint(fix.Edits); !seen[key] {
				seen[key] = true
				fixes = append(fixes, sarifFix{sarifText{sarifEscape(sentence(fix.Description))}, sarifChanges(fix.Edits)})
			}
		}
	}
	return fixes
}

func sarifChanges(edits []finding.Edit) []sarifArtifactChange {
	var changes []sarifArtifactChange
	index := map[string]int{}
	for _, e := range edits {
		if _, known := index[e.File]; !known {
			index[e.File] = len(changes)
			changes = append(changes, sarifArtifactChange{})
		}
		change := &changes[index[e.File]]
		change.ArtifactLocation.URI = uri(e.File)
		region := sarifRegion{StartLine: e.Region.Line, EndLine: e.Region.Line, StartColumn: e.Region.Column, EndColumn: e.Region.EndColumn}
		change.Replacements = append(change.Replacements, sarifReplacement{region, sarifText{e.Text}})
	}
	return changes
}
