package report

import (
	"fmt"
	"unicode/utf16"

	"github.com/manifest-audit/audit/internal/manifest"
)

const (
	// hashWindow is how many UTF-16 code units go into the hash of a line.
	hashWindow = 100
	// A file with more bytes or lines than these gets no hashes, which would take many times its size in memory.
	maxHashedBytes = 16 << 20
	maxHashedLines = 500_000
)

// lineHashes computes the primaryLocationLineHash that GitHub's upload action would, once for each file. The action
// logs a warning for any other value.
type lineHashes map[manifest.Source][]lineHash

// A lineHash with its repeat, which counts the lines so far that have the same hash, identifies a line of a file.
type lineHash struct {
	hash   uint64
	repeat int
}

// at returns nothing where the file cannot be had, or is too large. The action then fills the value in.
func (h lineHashes) at(l manifest.Location) string {
	if l.Source == nil {
		return ""
	}
	lines, ok := h[l.Source]
	if !ok {
		if text, err := l.Source.Text(); err == nil && len(text) <= maxHashedBytes {
			lines = hashLines(text)
		}
		h[l.Source] = lines
	}
	if l.Line < 1 || l.Line > len(lines) {
		return ""
	}
	return fmt.Sprintf("%x:%d", lines[l.Line-1].hash, lines[l.Line-1].repeat)
}

func hashLines(text string) []lineHash {
	units := make([]uint16, 0, len(text)+hashWindow)
	starts := []int{0}
	var previous rune
	for _, r := range text {
		switch {
		case r == ' ' || r == '\t' || r == '\n' && previous == '\r':
		case r == '\n' || r == '\r':
			units = append(units, '\n')
			if starts = append(starts, len(units)); len(starts) > maxHashedLines {
				return nil
			}
		default:
			units = utf16.AppendRune(units, r)
		}
		previous = r
	}
	units = append(append(units, 0xffff), make([]uint16, hashWindow)...)

	lines := make([]lineHash, len(starts))
	seen := map[uint64]int{}
	for i, start := range starts {
		var hash uint64
		for _, u := range units[start : start+hashWindow] {
			hash = hash*37 + uint64(u)
		}
		seen[hash]++
		lines[i] = lineHash{hash, seen[hash]}
	}
	return lines
}
