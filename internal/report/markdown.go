package report

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"github.com/manifest-audit/audit/internal/finding"
)

// Each section of the summary has its own number of bytes, so that none can crowd out another. With the few lines
// outside them they stay under the 65,536 characters of a GitHub comment.
const (
	markdownBytes         = 65_000 // of the whole, which leaves a poster room for a marker
	markdownChangesBytes  = 16_000
	markdownFindingsBytes = 32_000
	markdownFixedBytes    = 4_000
	markdownTableBytes    = 3_000 // for each of three, or of four where there are no changes
	markdownVerdictBytes  = 1_000

	markdownChanges = 50
	markdownRows    = 10
	markdownText    = 600 // code points of one message
	markdownShares  = 5   // findings shown with their contributors
)

type markdownWriter struct {
	w      *bufio.Writer
	report *finding.Report
}

func writeMarkdown(w *bufio.Writer, r *finding.Report, opts Options) error {
	// The diff gets the room that the sections before and after it leave.
	before := markdownOf(r, func(m markdownWriter) { m.opening(opts) })
	after := markdownOf(r, markdownWriter.closing)
	fmt.Fprint(w, before, foldedDiff(r.Diff, markdownBytes-len(before)-len(after)), after)
	return nil
}

// markdownOf returns what write writes.
func markdownOf(r *finding.Report, write func(markdownWriter)) string {
	var text strings.Builder
	w := bufio.NewWriter(&text)
	write(markdownWriter{w, r})
	_ = w.Flush() // A Builder takes any write.
	return text.String()
}

func (m markdownWriter) opening(opts Options) {
	w, r := m.w, m.report
	fmt.Fprintf(w, "## %s audit: %s\n\n", runTone(r, opts).emoji(), verdict(r))
	if advice := shortfallOf(r).advice(); advice != "" {
		fmt.Fprintf(w, "%s\n\n", markdown(advice))
	}
	m.changes()
	m.findings(opts)
	m.fixed()
}

func (m markdownWriter) closing() {
	w, r := m.w, m.report
	m.usage()
	m.nodePools()
	m.sidecars()
	m.recipes()
	fmt.Fprintf(w, "<sub>%s</sub>\n", joinSet(" ", "Read "+scope(r)+".", markdown(undeployedNote(r, textSubrows))))
}

func (t tone) emoji() string {
	switch t {
	case bad:
		return "❌"
	case doubt:
		return "⚠️"
	case good:
		return "✅"
	default:
		return "ℹ️"
	}
}

// markdown makes text from a manifest show as it is written: no formatting, HTML, link, mention, reference or emoji.
func markdown(s string) string {
	s = plain(clip(strings.TrimSpace(s), markdownText))
	var b strings.Builder
	for i, r := range s {
		next := s[min(i+1, len(s)):]
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '&':
			b.WriteString("&amp;")
		case r == '@', startsReference(s[:i], r, next), r == ':' && startsEmoji(s[:i], next):
			// GitHub finds these in the rendered text, where a backslash no longer protects them.
			b.WriteString(string(r) + "&#8203;")
		case strings.ContainsRune("\\`*_[]|~$#", r),
			r == ':' && strings.HasPrefix(next, "//"),
			r == '.' && strings.HasSuffix(strings.ToLower(s[max(0, i-3):i]), "www"),
			i == 0 && strings.ContainsRune("-+>=:", r),
			(r == '.' || r == ')') && i > 0 && strings.HasPrefix(next+" ", " ") && strings.TrimLeft(s[:i], "0123456789") == "":
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// startsReference says whether r, between before and after, makes a number a link: #12 or GH-12 on GitHub, and !12 or
// %12 on GitLab.
func startsReference(before string, r rune, after string) bool {
	numbered := after != "" && unicode.IsDigit(rune(after[0]))
	return numbered && (strings.ContainsRune("#!%", r) || r == '-' && strings.EqualFold(before[max(len(before)-2, 0):], "GH"))
}

// startsEmoji says whether the colon between before and after opens a name such as :tada:.
func startsEmoji(before, after string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789_+-"
	name, _, closed := strings.Cut(after, ":")
	return closed && name != "" && strings.Trim(name, letters) == "" && strings.TrimRight(before, letters) == before
}

// section writes as many of n entries as fit in budget bytes, and counts those that do not with the already omitted.
func (m markdownWriter) section(header string, budget, n, omitted int, noun string, entry func(i int) string) {
	if n+omitted == 0 {
		return
	}
	fmt.Fprint(m.w, header)
	for i := range n {
		text := entry(i)
		if budget -= len(text); budget < 0 {
			omitted += n - i
			break
		}
		fmt.Fprint(m.w, text)
	}
	if omitted > 0 {
		fmt.Fprintf(m.w, "\n_And %s, in the JSON and HTML reports._\n", more(omitted, noun))
	}
	fmt.Fprintln(m.w)
}
