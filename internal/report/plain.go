package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Limits on text from a manifest, in code points. The JSON report alone has no such limit.
const (
	maxMessage = 2000
	maxName    = 320 // a kind, a namespace and a name of the greatest legal lengths fit
)

const ellipsis = "…"

// unsafeRune says whether r could move a terminal's cursor, end a line or reorder the text around it.
func unsafeRune(r rune) bool {
	if r < 0x7f {
		return r < ' '
	}
	return r <= 0x9f || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r == 0xfffe || r == 0xffff ||
		unicode.Is(unicode.Bidi_Control, r)
}

// startsLogCommand says whether s starts with what GitHub's or Azure's runner obeys anywhere in a line.
func startsLogCommand(s string) bool {
	return strings.HasPrefix(s, "##[") || strings.HasPrefix(s, "##vso[")
}

// plain returns s as one harmless line: what a terminal or a CI runner would act on is spelled as Go spells it.
func plain(s string) string {
	var b strings.Builder
	start := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		var escape string
		switch {
		case unsafeRune(r) || r == utf8.RuneError && size == 1:
			escape = strings.Trim(strconv.QuoteToASCII(s[i:i+size]), `"`)
		case r == '[' && (strings.HasSuffix(s[:i], "##") || strings.HasSuffix(s[:i], "##vso")):
			escape = `\[`
		}
		if escape != "" {
			b.WriteString(s[start:i] + escape)
			start = i + size
		}
		i += size
	}
	if start == 0 {
		return s
	}
	return b.String() + s[start:]
}

// plainLines is plain for a format that has its own way to write a line break.
func plainLines(s string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(s, "\r\n")
		if i < 0 {
			return b.String() + plain(s)
		}
		b.WriteString(plain(s[:i]) + s[i:i+1])
		s = s[i+1:]
	}
}

// clip shortens s to at most limit code points. It cuts the middle, since a message that quotes a long value gives its
// verdict after it.
func clip(s string, limit int) string {
	if len(s) <= limit || utf8.RuneCountInString(s) <= limit {
		return s
	}
	head, tail := 0, len(s)
	for range limit - 1 - limit/3 {
		_, size := utf8.DecodeRuneInString(s[head:])
		head += size
	}
	for range limit / 3 {
		_, size := utf8.DecodeLastRuneInString(s[:tail])
		tail -= size
	}
	return s[:head] + ellipsis + s[tail:]
}

// sentence and short make a message and a name fit to show.
func sentence(s string) string { return plain(clip(strings.TrimSpace(s), maxMessage)) }
func short(s string) string    { return plain(clip(s, maxName)) }

// prose is sentence for text that may have lines of its own.
func prose(s string) string { return Lines(clip(strings.TrimSpace(s), maxMessage)) }

// Lines makes text harmless to a terminal and to a CI runner, and keeps its line breaks.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = noCommand(plain(line))
	}
	return strings.Join(lines, "\n")
}

// noCommand keeps a line from starting with "::" after blanks, which GitHub's runner would obey.
func noCommand(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, "::", `\::`, 1)
	}
	return line
}

// columns returns how many terminal cells s takes.
func columns(s string) int {
	n := 0
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			n++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// count returns "1 file" or "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// more returns "1 more file" or "2 more files".
func more(n int, noun string) string { return count(n, "more "+noun) }

// head returns the first limit elements of list, and how many it left out.
func head[T any](list []T, limit int) ([]T, int) {
	n := min(len(list), limit)
	return list[:n], len(list) - n
}

// names joins the first limit names and counts the others.
func names(list []string, limit int) string {
	list, rest := head(list, limit)
	joined := strings.Join(list, ", ")
	if rest > 0 {
		return fmt.Sprintf("%s and %d more", joined, rest)
	}
	return joined
}
