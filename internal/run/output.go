package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/manifest-audit/audit/internal/atomicfile"
	"github.com/manifest-audit/audit/internal/compare"
	"github.com/manifest-audit/audit/internal/config"
	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/walker"
)

// Outputs returns the report files of the run: those given, then those of the configuration. It refuses one that would
// overwrite a named input or a manifest, and keeps all of them out of the walk.
func (j *Job) Outputs(given []config.Output) ([]config.Output, error) {
	inputs := map[string]bool{}
	named := append(j.commonSnapshots(), config.Paths(j.Config.File, j.Baseline)...)
	for _, t := range j.Targets {
		named = append(named, pathsOf(t)...)
	}
	for _, path := range named {
		inputs[walker.RealPath(path.Name)] = true
	}
	var outputs []config.Output
	var errs config.Errors
	formats := map[string]string{}
	for _, o := range slices.Concat(given, j.Config.Outputs) {
		switch path := walker.RealPath(o.File.Name); {
		case inputs[path] || holdsManifests(path):
			errs.Add(o.File.At, "the %s report would overwrite %s, which is an input", o.Format, o.File.Name)
		case formats[path] == "":
			formats[path], outputs = o.Format, append(outputs, o)
			j.Exclude = append(j.Exclude, o.File.Name)
		case formats[path] != o.Format:
			errs.Add(o.File.At, "%s cannot hold both the %s and the %s report", o.File.Name, formats[path], o.Format)
		}
	}
	return outputs, errs.Err()
}

// holdsManifests reports whether path is a file in which a walk would find objects. An earlier report has none.
func holdsManifests(path string) bool {
	if !walker.Reads(path) {
		return false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > document.MaxFileSize {
		return false
	}
	text, err := os.ReadFile(path)
	return err == nil && len(document.Read(path, text).Objects) > 0
}

// FailOn returns the lowest level that fails the run: the one given, or else the configuration's.
func (j *Job) FailOn(given finding.Level) finding.Level {
	return cmp.Or(given, j.Config.FailOn, finding.Error)
}

// Failed reports whether a finding that is not known to be old reaches the failing level.
func Failed(r *finding.Report, failOn finding.Level) bool {
	return failOn != config.Never && slices.ContainsFunc(r.Findings, func(f finding.Finding) bool {
		return f.Level.Rank() >= failOn.Rank() && f.Change != finding.Unchanged
	})
}

// WriteFiles writes each output whole or not at all. One that fails does not stop the others.
func WriteFiles(ctx context.Context, r *finding.Report, outputs []config.Output, opts report.Options) error {
	opts.Color = false
	var errs []error
	for _, o := range outputs {
		errs = append(errs, atomicfile.Write(ctx, o.File.Name, func(w io.Writer) error { return write(w, o.Format, r, opts) }))
	}
	return errors.Join(errs...)
}

// Write writes a report to a stream, and stops once ctx ends.
func Write(ctx context.Context, w io.Writer, format string, r *finding.Report, opts report.Options) error {
	if err := atomicfile.Stream(ctx, w, func(w io.Writer) error { return write(w, format, r, opts) }); err != nil {
		return fmt.Errorf("print the report: %w", err)
	}
	return nil
}

func write(w io.Writer, format string, r *finding.Report, opts report.Options) error {
	if r.Comparison != nil && slices.Contains([]string{"sarif", "github", "gitlab"}, format) {
		r = compare.OnEditedLines(r)
	}
	return report.Write(w, format, r, opts)
}
