package report

import (
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// An excerpt shows at most maxExcerpt code points of its line, of which up to excerptLead come before the span.
const (
	maxExcerpt  = 160
	excerptLead = 60
)

// An excerpt is a line of source, made harmless and cut at both ends of the span to mark.
type excerpt struct{ Before, Span, After string }

// excerptOf narrows a long line to the part around the span. Without a column, the span is the line less its indent.
func excerptOf(l manifest.Location) excerpt {
	line := []rune(strings.TrimRight(l.Excerpt, " \t\r\n"))
	start, end := l.Column-1, max(l.EndColumn-1, l.Column)
	if l.Column < 1 {
		start, end = len(l.Excerpt)-len(strings.TrimLeft(l.Excerpt, " \t")), len(line)
	}
	start = min(start, len(line))
	from, to := 0, len(line)
	if len(line) > maxExcerpt {
		from = max(0, min(start-excerptLead, len(line)-maxExcerpt))
		to = from + maxExcerpt
	}
	end = max(start, min(end, to))
	// An escape may depend on what precedes it, so each piece is the growth of an escaped prefix.
	upTo := func(i int) string { return plain(strings.ReplaceAll(string(line[from:i]), "\t", "    ")) }
	before, through, all := upTo(start), upTo(end), upTo(to)
	e := excerpt{before, through[len(before):], all[len(through):]}
	if from > 0 {
		e.Before = ellipsis + e.Before
	}
	if to < len(line) {
		e.After += ellipsis
	}
	return e
}
