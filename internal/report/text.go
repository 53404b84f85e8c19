package report

import (
	"bufio"
	"fmt"

	"github.com/manifest-audit/audit/internal/finding"
)

func writeText(w *bufio.Writer, r *finding.Report, opts Options) error { return writeBrief(w, r, opts) }

func writeBrief(w *bufio.Writer, r *finding.Report, opts Options) error {
	for i := range r.Findings {
		if f := &r.Findings[i]; opts.Verbose || opts.fails(f) || f.Level != finding.Note && f.Change != finding.Unchanged {
			fmt.Fprintf(w, "%s[%s]: %s\n  --> %s\n", f.Level, short(f.Rule), sentence(f.Message), short(f.Location.String()))
		}
	}
	s := r.Summary
	fmt.Fprintf(w, "%s, %s in %s (%s, %d skipped)\n", count(s.Errors, "error"), count(s.Warnings, "warning"),
		count(s.Objects, "object"), count(s.Files, "file"), s.Skipped)
	return nil
}
