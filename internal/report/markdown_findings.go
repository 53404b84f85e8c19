package report

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// markdownNotes is how many notes of one finding are shown.
const markdownNotes = 3

func (m markdownWriter) findings(opts Options) {
	list := severestFirst(opts.listed(m.report))
	// The keys of one overrun have the same advice and the same fix, which are given once.
	said := map[string]bool{}
	isUnsaid := func(f *finding.Finding, text string) bool {
		if f.Overrun != nil {
			text += "\x00" + f.Target + "\x00" + f.Overrun.Namespace
		}
		wasSaid := said[text]
		said[text] = true
		return !wasSaid
	}
	m.section("### Findings\n\n", markdownFindingsBytes, len(list), 0, "finding", func(i int) string {
		f := list[i]
		lines := []string{fmt.Sprintf("- %s **%s** %s at %s<br>\n  %s", levelTone(f.Level).emoji(),
			markdown(joinSet(" ", string(f.Change), string(f.Level))), markdown(f.Rule),
			markdown(fileLine(anchored(f.Location))), markdown(standalone(m.report, f)))}
		if f.Edited != nil {
			lines = append(lines, markdown(fileLine(f.Edited.Location)+": "+f.Edited.Message))
		}
		if chain := ownerChain(f, 1); chain != "" {
			lines = append(lines, markdown("deployed by "+chain))
		}
		if i < markdownShares {
			shares, _ := head(sharesOf(f.Overrun), markdownRows)
			for _, s := range shares {
				lines = append(lines, markdown(clip(s.Amount+" from "+joinSet(", ", s.Resource, s.Working, fileLine(s.Location)), markdownText/3)))
			}
		}
		notes, _ := head(f.Notes, markdownNotes)
		for _, note := range notes {
			if isUnsaid(f, note) {
				lines = append(lines, markdown(note))
			}
		}
		if f.Help != "" && isUnsaid(f, f.Help) {
			lines = append(lines, "**Help:** "+markdown(f.Help))
		}
		for _, fix := range f.Fixes {
			if isUnsaid(f, fix.Diff) {
				lines = append(lines, markdownFix(fix))
			}
		}
		return strings.Join(lines, "\n  - ") + "\n"
	})
}

// markdownFix is an item of a finding's list, so its diff is indented as far as the item's text.
func markdownFix(fix finding.Fix) string {
	block := fencedDiff(strings.Join(fixLines(fix), "\n") + "\n")
	return "**Verified fix:** " + markdown(fix.Description) + strings.ReplaceAll("\n"+block, "\n", "\n    ")
}

// fencedDiff returns lines as a block of code. Only a run of backticks that is as long as its fence can close that.
func fencedDiff(lines string) string {
	fence := "```"
	for strings.Contains(lines, fence) {
		fence += "`"
	}
	return fence + "diff\n" + lines + fence
}

func (m markdownWriter) fixed() {
	if m.report.Comparison == nil {
		return
	}
	fixed, rest := head(m.report.Fixed, markdownRows)
	m.section("### Fixed\n\n", markdownFixedBytes, len(fixed), rest, "fixed finding", func(i int) string {
		return "- " + markdown(fixed[i].Rule+": "+standalone(m.report, &fixed[i])) + "\n"
	})
}
