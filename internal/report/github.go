package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// What the runner keeps of a step's annotations.
const (
	maxAnnotationLength   = 4000
	maxAnnotationsByLevel = 10
)

// writeGitHub writes a workflow command for each finding but the unchanged, errors first, and then the closing line.
func writeGitHub(w *bufio.Writer, r *finding.Report, opts Options) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	levels := map[finding.Level]int{}
	unshown := 0
	for _, f := range alerts(r) {
		if levels[f.Level]++; levels[f.Level] > maxAnnotationsByLevel {
			unshown++
		}
		command := string(f.Level)
		if f.Level == finding.Note {
			command = "notice"
		}
		at := anchored(f.Location)
		fmt.Fprintf(w, "::%s file=%s,line=%d,endLine=%[3]d", command, property.Replace(plainLines(clip(at.File, maxMessage))), at.Line)
		if at.Column > 0 {
			fmt.Fprintf(w, ",col=%d,endColumn=%d", at.Column, max(at.EndColumn, at.Column))
		}
		message := strings.Join(append([]string{standalone(r, f)}, explanation(f)...), "\n")
		fmt.Fprintf(w, ",title=%s::%s\n", property.Replace(short(f.Rule)),
			data.Replace(clip(plainLines(message), maxAnnotationLength)))
	}
	if unshown > 0 {
		opts.warnf("GitHub shows %d annotations of each level, so the log alone has the other %d", maxAnnotationsByLevel, unshown)
	}
	fmt.Fprintln(w, verdict(r)+afterVerdict(r))
	return nil
}
