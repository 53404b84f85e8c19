package document

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// alignment says where each code point of one scalar was written. White space has the zero interval.
type alignment struct {
	node  *yaml.Node
	runes []interval
}

// inScalar returns where length code points of a string, from offset on, were written.
func (t *tree) inScalar(n *yaml.Node, offset, length int) (interval, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.aligned.node != n {
		t.aligned = alignment{n, t.align(n)}
	}
	runes := t.aligned.runes
	if offset < 0 || offset >= len(runes) {
		return interval{}, false
	}
	var part interval
	for _, r := range runes[offset : offset+min(length, len(runes)-offset)] {
		switch {
		case r.end == 0:
		case part.end == 0:
			part = r
		case !strings.Contains(t.text[part.end:r.start], "\n"):
			part.end = r.end
		default:
			return part, true
		}
	}
	return part, part.end > 0
}

// align matches a value against its text. Folding and indentation change only white space, so in every style the
// other characters appear in the same order in both. It returns nil if they do not.
func (t *tree) align(n *yaml.Node) []interval {
	i := t.extent(n).start
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		i = lineAfter(t.text, i)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		i++
	}
	runes := make([]interval, 0, len(n.Value))
	for _, want := range n.Value {
		if unicode.IsSpace(want) {
			runes = append(runes, interval{})
			continue
		}
		got, size := ' ', 0
		for unicode.IsSpace(got) && i < len(t.text) {
			got, size = writtenRune(t.text[i:], n.Style)
			i += size
		}
		if got != want {
			return nil
		}
		runes = append(runes, interval{i - size, i})
	}
	return runes
}

// writtenRune decodes the first character of text, which is part of a scalar in the given style.
func writtenRune(text string, style yaml.Style) (r rune, size int) {
	switch {
	case style&yaml.SingleQuotedStyle != 0 && strings.HasPrefix(text, "''"):
		return '\'', 2
	case style&yaml.DoubleQuotedStyle == 0 || text[0] != '\\':
		return utf8.DecodeRuneInString(text)
	case strings.HasPrefix(text, "\\\n"):
		return '\n', 2
	case strings.HasPrefix(text, `\/`):
		return '/', 2
	}
	r, size = unescape(text)
	if utf16.IsSurrogate(r) {
		low, more := unescape(text[size:])
		return utf16.DecodeRune(r, low), size + more
	}
	return r, max(size, 1)
}

// unescape decodes the YAML escape that text starts with. The size is 0 if there is none.
func unescape(text string) (r rune, size int) {
	if len(text) < 2 || text[0] != '\\' {
		return utf8.RuneError, 0
	}
	if i := strings.IndexByte("0abt\tnvfre \"'\\N_", text[1]); i >= 0 {
		return rune("\x00\a\b\t\t\n\v\f\r\x1b \"'\\\x85\xa0"[i]), 2
	}
	switch text[1] {
	case 'L':
		return '\u2028', 2
	case 'P':
		return '\u2029', 2
	case 'x':
		size = len(`\x00`)
	case 'u':
		size = len(`\u0000`)
	case 'U':
		size = len(`\U00000000`)
	}
	if size == 0 || size > len(text) {
		return utf8.RuneError, 0
	}
	code, err := strconv.ParseUint(text[2:size], 16, 31)
	if err != nil {
		return utf8.RuneError, 0
	}
	return rune(code), size
}
