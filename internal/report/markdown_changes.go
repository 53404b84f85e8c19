package report

import "fmt"

func (m markdownWriter) changes() {
	if m.report.Comparison == nil {
		return
	}
	base := markdown(clip(m.report.Base, 100))
	changes, rest := pickChanges(changesOf(m.report), markdownChanges)
	if len(changes)+rest == 0 {
		fmt.Fprintf(m.w, "%s.\n\n", asFarAsSeen(m.report, "No total, sidecar or constraint changed since "+base))
	}
	m.section("### Changes since "+base+"\n\n", markdownChangesBytes, len(changes), rest, "change", func(i int) string {
		if c := changes[i]; c.tone == bad || c.tone == doubt {
			return "- " + c.tone.emoji() + " " + markdown(c.text) + "\n"
		}
		return "- " + markdown(changes[i].text) + "\n"
	})
}
