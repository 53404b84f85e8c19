package report

import (
	"fmt"
	"strings"
)

func (m markdownWriter) findings(opts Options) {
	list := severestFirst(opts.listed(m.report))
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
		return strings.Join(lines, "\n  - ") + "\n"
	})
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
