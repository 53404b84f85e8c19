package kustomize

import (
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A textOrigin locates a value that a generator takes from a file: all of that, or the rest of one line of an env file.
type textOrigin struct {
	file *file
	// entry names the file.
	entry node
	// offset and length are those of the value in an env file, in code points.
	offset, length int
}

func (o textOrigin) Start() manifest.Location { return o.entry.start() }

// Locate gives the entry for a whole file, since no line of that says more than another.
func (o textOrigin) Locate(spot manifest.Spot) manifest.Location {
	if spot.Length == 0 {
		spot = manifest.Spot{Length: o.length}
	}
	if spot.Length == 0 {
		return o.entry.locate()
	}
	text, _ := o.file.Text() // The generator has read it.
	column, number := o.offset+spot.Offset, 1
	for line := range strings.Lines(text) {
		if length := utf8.RuneCountInString(line); column >= length {
			column -= length
			number++
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		at := manifest.Location{File: o.file.name, Line: number, Column: column + 1, Source: o.file}
		at.EndColumn = max(min(column+spot.Length, utf8.RuneCountInString(line)), column) + 1
		if !strings.Contains(text, "Secret") && utf8.ValidString(line) {
			at.Excerpt = line
		}
		return at
	}
	return o.entry.locate()
}

// Text implements manifest.Source.
func (f *file) Text() (string, error) {
	text, err := f.text()
	return string(text), err
}
