package report

import (
	"bufio"
	"fmt"
	"strings"
)

// A style is the parameter of a terminal's SGR sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	gutter style = "1;34"
)

func (t tone) style() style {
	switch t {
	case bad:
		return "1;31"
	case doubt:
		return "1;33"
	case good:
		return "32"
	default:
		return "36"
	}
}

// maxPadding is the widest that one long cell can make its whole column.
const maxPadding = 60

// A terminal writes lines whose text is already harmless.
type terminal struct {
	w     *bufio.Writer
	color bool
}

func (t terminal) paint(s style, text string) string {
	if !t.color || s == "" || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t terminal) line(parts ...string) {
	fmt.Fprintln(t.w, noCommand(strings.TrimRight(strings.Join(parts, ""), " ")))
}

// A cell's text is not yet harmless.
type cell struct {
	text  string
	style style
	right bool
}

func cells(s style, texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i] = cell{text: text, style: s}
	}
	return row
}

// table writes rows in aligned columns, and leaves out a column that is empty throughout.
func (t terminal) table(indent string, rows [][]cell) {
	widths := fitColumns(rows)
	for _, row := range rows {
		t.row(indent, widths, row)
	}
}

// fitColumns makes the text of each cell harmless, and returns the width of each column.
func fitColumns(rows [][]cell) []int {
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i].text = plain(clip(row[i].text, maxMessage))
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(columns(row[i].text), maxPadding))
		}
	}
	return widths
}

// row writes one of the rows that fitColumns was given.
func (t terminal) row(indent string, widths []int, row []cell) {
	parts := []string{indent}
	for i, c := range row {
		padding := strings.Repeat(" ", max(0, widths[i]-columns(c.text)))
		switch {
		case widths[i] == 0:
		case c.right:
			parts = append(parts, padding, t.paint(c.style, c.text), "  ")
		default:
			parts = append(parts, t.paint(c.style, c.text), padding, "  ")
		}
	}
	t.line(parts...)
}
