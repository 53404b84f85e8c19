// Package report writes a finding.Report in each output format. It never changes the report, and the same report gives
// the same bytes. Whatever came from a manifest stays text in every format.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// Options adjust the formats. The zero value is a plain report that fails on errors.
type Options struct {
	// Verbose adds notes, unchanged findings, every table and the skipped files to the text format.
	Verbose bool
	// Color allows terminal colours in the text format.
	Color bool
	// FailOn is the lowest level that fails the run. Empty means error; a value that is no level, such as "never",
	// means that nothing fails.
	FailOn finding.Level
	// Category is the SARIF category, and Version the program's version.
	Category, Version string
	// Warn, if set, is told when a format has to leave something out.
	Warn func(string)
}

// fails says whether f makes the run fail.
func (o Options) fails(f *finding.Finding) bool {
	return f.Fails(cmp.Or(o.FailOn, finding.Error))
}

func (o Options) warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// A format writes to a buffer, which remembers the first write error, so it need not check each write.
type format struct {
	name  string
	write func(w *bufio.Writer, r *finding.Report, opts Options) error
}

func formats() []format {
	return []format{
		{"text", writeText},
		{"json", writeJSON},
		{"sarif", writeSARIF},
		{"github", writeGitHub},
		{"gitlab", writeGitLab},
		{"junit", writeJUnit},
		{"markdown", writeMarkdown},
		{"html", writeHTML},
	}
}

// Formats returns the names that Write accepts, the default first.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// Write writes r to w in the named format.
func Write(w io.Writer, name string, r *finding.Report, opts Options) error {
	i := slices.Index(Formats(), name)
	if i < 0 {
		return fmt.Errorf("unknown format %q: use %s", name, strings.Join(Formats(), ", "))
	}
	return formats()[i].run(w, r, opts)
}

// WriteBrief writes one line for each finding and then the closing line, with no excerpts or tables; an overrun
// also gets its contributors and help. It is for a log that another program owns, such as a KRM function's stderr.
func WriteBrief(w io.Writer, r *finding.Report, opts Options) error {
	return format{"text", writeBrief}.run(w, r, opts)
}

func (f format) run(w io.Writer, r *finding.Report, opts Options) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := cmp.Or(f.write(buffer, r, opts), buffer.Flush()); err != nil {
		return fmt.Errorf("write %s report: %w", f.name, err)
	}
	return nil
}
