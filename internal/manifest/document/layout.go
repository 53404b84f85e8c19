package document

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// layout converts between offsets and positions in a text, in a time that does not grow with the length of a line.
type layout struct {
	// text ends with a line feed.
	text string
	// lines holds the offset at which each line starts.
	lines []int
	// parserLines is the same for the YAML parser, which also ends a line at U+0085, U+2028 and U+2029.
	parserLines []int
	// runes holds the number of code points before each block.
	runes []int
}

const blockSize = 256

func newLayout(text string, isYAML bool) *layout {
	l := &layout{text: text}
	for i := 0; i < len(text); i = lineAfter(text, i) {
		l.lines = append(l.lines, i)
	}
	count := 0
	for i := 0; i <= len(text); i += blockSize {
		l.runes = append(l.runes, count)
		count += runeStarts(text[i:min(i+blockSize, len(text))])
	}
	l.parserLines = l.lines
	if isYAML && count < len(text) {
		l.parserLines = []int{0}
		for i, r := range text[:len(text)-1] {
			if r == '\n' || isUnicodeBreak(r) {
				l.parserLines = append(l.parserLines, i+utf8.RuneLen(r))
			}
		}
	}
	return l
}

func isUnicodeBreak(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' }

// runeStarts counts the code points that begin in s, which may cut through one.
func runeStarts(s string) int {
	n := 0
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			n++
		}
	}
	return n
}

func (l *layout) runesBefore(offset int) int {
	return l.runes[offset/blockSize] + runeStarts(l.text[offset-offset%blockSize:offset])
}

// parserLineStart returns the offset of a line that the parser names. Past the end, that is the last line.
func (l *layout) parserLineStart(line int) int {
	return l.parserLines[min(max(line, 1), len(l.parserLines))-1]
}

// offsetOf returns where a node starts.
func (l *layout) offsetOf(n *yaml.Node) int {
	want := l.runesBefore(l.parserLineStart(n.Line)) + max(n.Column, 1) - 1
	block := sort.SearchInts(l.runes, want+1) - 1
	for i, seen := block*blockSize, l.runes[block]; i < len(l.text); i++ {
		if utf8.RuneStart(l.text[i]) {
			if seen == want {
				return i
			}
			seen++
		}
	}
	return len(l.text) - 1
}

// lineAt returns the index of the line that holds an offset, and where its text starts and ends.
func (l *layout) lineAt(offset int) (index int, line interval) {
	index, found := slices.BinarySearch(l.lines, offset)
	if !found {
		index--
	}
	line = interval{l.lines[index], len(l.text) - 1}
	if index+1 < len(l.lines) {
		line.end = l.lines[index+1] - 1
	}
	return index, line
}

// restOfLine returns the interval from an offset to the last character of its line that is not blank.
func (l *layout) restOfLine(offset int) interval {
	_, line := l.lineAt(offset)
	return interval{offset, offset + len(strings.TrimRight(l.text[offset:line.end], " \t"))}
}

// interval is a range of offsets, its end excluded.
type interval struct{ start, end int }
