package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

const (
	// markdownNotes is how many notes of one finding are shown.
	markdownNotes = 3
	// markdownEarlierBytes is the part of the findings' room that the unchanged ones may take.
	markdownEarlierBytes = 4_000
)

func (m markdownWriter) findings(opts Options) {
	list := severestFirst(opts.listed(m.report))
	// What the base had too is no news, and must not push what is out of sight.
	var earlier []*finding.Finding
	if news := slices.IndexFunc(list, func(f *finding.Finding) bool { return !fresh(f) }); news >= 0 && !opts.Verbose {
		earlier = list[news:]
		list = list[:news]
	}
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
	m.section("### Findings\n\n", markdownFindingsBytes-markdownEarlierBytes, len(list), 0, "finding", func(i int) string {
		f := list[i]
		lines := []string{m.item(f)}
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
	m.earlierFindings(earlier)
}

func (m markdownWriter) item(f *finding.Finding) string {
	return fmt.Sprintf("- %s **%s** %s at %s<br>\n  %s", levelTone(f.Level).emoji(),
		markdown(joinSet(" ", string(f.Change), string(f.Level))), markdown(f.Rule),
		markdown(fileLine(anchored(f.Location))), markdown(standalone(m.report, f)))
}

// earlierFindings folds the unchanged findings that are listed all the same, since they leave sums in doubt.
func (m markdownWriter) earlierFindings(list []*finding.Finding) {
	if len(list) == 0 {
		return
	}
	list, rest := head(list, markdownRows)
	const header = "<details>\n<summary>What could not be read before this change either</summary>\n\n"
	m.section(header, markdownEarlierBytes-2*len(header), len(list), rest, "finding", func(i int) string { return m.item(list[i]) + "\n" })
	fmt.Fprint(m.w, "</details>\n\n")
}

// markdownFix is an item of a finding's list, so its diff is indented as far as the item's text.
func markdownFix(fix finding.Fix) string {
	block := fencedDiff(strings.Join(fixLines(fix), "\n") + "\n")
	return "**Verified fix:** " + markdown(fix.Description) + strings.ReplaceAll("\n"+block, "\n", "\n    ")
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
