package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

const contextLines = udiff.DefaultContextLines

// unified returns the hunks of a unified diff, each headed by the field in which it starts. The signature is made of the
// lines that change and their fields, and not of those around them.
func unified(before, after []line) (hunks, signature string) {
	var text, changed strings.Builder
	write := func(sign string, lines []line) {
		for _, l := range lines {
			text.WriteString(sign + l.text + "\n")
			if sign != " " {
				changed.WriteString(l.within + "\x00" + sign + l.text + "\n")
			}
		}
	}
	for _, hunk := range hunksOf(editsOf(before, after)) {
		first, last := hunk[0], hunk[len(hunk)-1]
		lead, trail := min(contextLines, first.Start), min(contextLines, len(before)-last.End)
		start := after[first.ReplStart:first.ReplEnd]
		if len(start) == 0 {
			start = before[first.Start:first.End]
		}
		header := fmt.Sprintf("@@ -%s +%s @@ %s", span(first.Start-lead, last.End+trail), span(first.ReplStart-lead, last.ReplEnd+trail), start[0].within)
		text.WriteString(strings.Join(strings.Fields(header), " ") + "\n")
		at := first.Start - lead
		for _, edit := range hunk {
			write(" ", before[at:edit.Start])
			write("-", before[edit.Start:edit.End])
			write("+", after[edit.ReplStart:edit.ReplEnd])
			at = edit.End
		}
		write(" ", before[at:at+trail])
	}
	return text.String(), changed.String()
}

// span writes the lines from start up to end, counted from zero, as a hunk's header does.
func span(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

// hunksOf groups the edits whose context would touch.
func hunksOf(edits []lcs.Diff) [][]lcs.Diff {
	var hunks [][]lcs.Diff
	for i, edit := range edits {
		if i == 0 || edit.Start-edits[i-1].End > 2*contextLines {
			hunks = append(hunks, nil)
		}
		hunks[len(hunks)-1] = append(hunks[len(hunks)-1], edit)
	}
	return hunks
}

// editsOf compares lines together with their fields, so that one container's lines are never taken for another's.
//
// The library gives up after a hundred edits, as a new version of a CRD has, and replaces all that lies between. So it is
// only given the stretches between lines that each side has once, as in a patience diff.
func editsOf(before, after []line) []lcs.Diff {
	earlier, later := keysOf(before), keysOf(after)
	var edits []lcs.Diff
	from := anchor{}
	for _, to := range append(anchorsOf(earlier, later), anchor{len(earlier), len(later)}) {
		if to != from {
			for _, d := range lcs.DiffLines(earlier[from.before:to.before], later[from.after:to.after]) {
				edits = append(edits, lcs.Diff{
					Start: from.before + d.Start, End: from.before + d.End, ReplStart: from.after + d.ReplStart, ReplEnd: from.after + d.ReplEnd,
				})
			}
		}
		from = anchor{to.before + 1, to.after + 1}
	}
	return edits
}

func keysOf(lines []line) []string {
	keys := make([]string, len(lines))
	for i, l := range lines {
		keys[i] = l.within + "\x00" + l.text
	}
	return keys
}

// An anchor is the places of one line on the two sides.
type anchor struct{ before, after int }

// anchorsOf returns the longest run, in the order of both sides, of the lines that each has once.
func anchorsOf(before, after []string) []anchor {
	earlier, later := uniquePlaces(before), uniquePlaces(after)
	// ends[n] is the last anchor of the best run of n+1 so far, and previous leads back from there.
	var ends []anchor
	previous := map[anchor]anchor{}
	for i, key := range before {
		k, isShared := later[key]
		if !isShared || k < 0 || earlier[key] < 0 {
			continue
		}
		a := anchor{i, k}
		n, _ := slices.BinarySearchFunc(ends, a, func(end, a anchor) int { return end.after - a.after })
		if n > 0 {
			previous[a] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, a)
		}
		ends[n] = a
	}
	for n := len(ends) - 1; n > 0; n-- {
		ends[n-1] = previous[ends[n]]
	}
	return ends
}

// uniquePlaces returns the index of each key, or -1 for one that is repeated.
func uniquePlaces(keys []string) map[string]int {
	places := make(map[string]int, len(keys))
	for i, key := range keys {
		if _, isRepeated := places[key]; isRepeated {
			i = -1
		}
		places[key] = i
	}
	return places
}
