package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/run/atomicfile"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Output is a report file that may be written.
type Output struct {
	config.Output
	to source.Destination
}

// Outputs returns the report files of the run: those given, then those of the configuration. It refuses one that is out
// of bounds, or that is plainly an input, and keeps all of them out of the walk.
func (j *Job) Outputs(given []config.Output) ([]Output, error) {
	inputs := map[string]bool{}
	named := append(j.commonSnapshots(), config.Paths(j.Config.File, j.Baseline, j.lockPath())...)
	for _, s := range j.sources() {
		named = append(named, s.Path)
	}
	for _, t := range slices.Concat(j.Targets, j.Config.Targets) {
		named = append(named, pathsOf(t)...)
	}
	for _, path := range named {
		inputs[source.RealPath(path.Name)] = true
	}
	var outputs []Output
	var errs config.Errors
	formats := map[string]string{}
	for _, o := range slices.Concat(given, j.Config.Outputs) {
		switch to, err := j.destination(o.File); {
		case err != nil:
			errs.Add(o.File.At, "the %s report is not written, because %s %v", o.Format, o.File.Name, err)
		case inputs[to.Path] || walker.IsKustomization(to.Path) || holdsManifests(to.Path):
			overwritesInput(&errs, o)
		case formats[to.Path] == "":
			formats[to.Path] = o.Format
			outputs = append(outputs, Output{o, to})
			j.ownFiles = append(j.ownFiles, o.File.Name)
		case formats[to.Path] != o.Format:
			errs.Add(o.File.At, "%s cannot hold both the %s and the %s report", o.File.Name, formats[to.Path], o.Format)
		}
	}
	return outputs, errs.Err()
}

func (j *Job) destination(file config.Path) (source.Destination, error) {
	if file.IsConfigured() {
		return j.configTree.Writable(file.Name)
	}
	return j.tree.WritableAsNamed(file.Name)
}

func overwritesInput(errs *config.Errors, o config.Output) {
	errs.Add(o.File.At, "the %s report would overwrite %s, which is an input", o.Format, o.File.Name)
}

// CheckOutputs refuses an output that the audit has read, or that a target which it leaves out would read. Only after the
// audit is it known what builds, charts and policies read.
func (j *Job) CheckOutputs(ctx context.Context, outputs []Output) error {
	if slices.ContainsFunc(outputs, func(o Output) bool { return j.tree.From(o.to.Path).IsFile(o.to.Path) }) {
		if err := j.noteUnselectedInputs(ctx); err != nil {
			return err
		}
	}
	var errs config.Errors
	for _, o := range outputs {
		if j.tree.WasRead(o.to.Path) {
			overwritesInput(&errs, o.Output)
		}
	}
	return errs.Err()
}

// noteUnselectedInputs tells the tree of the files of the targets that the job does not audit. It builds and renders nothing.
func (j *Job) noteUnselectedInputs(ctx context.Context) error {
	for _, t := range j.Config.Targets {
		if j.runs(t.Name) {
			continue
		}
		files, err := j.covered(ctx, t)
		if err != nil {
			return err
		}
		for file := range files.Read {
			j.tree.NoteRead(file)
		}
		for _, chart := range t.Charts {
			values := helm.ReadLayers(j.tree, config.Names(j.readable(chart.Values))...)
			helm.Chart{Tree: j.treeFor(chart.Path), Path: chart.Path.Name, Values: values}.Reads()
		}
	}
	return nil
}

// holdsManifests reports whether path is a file in which a walk would find objects, or ones that it cannot read. An
// earlier report has none.
func holdsManifests(path string) bool {
	if !walker.Reads(path) {
		return false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > document.MaxFileSize {
		return false
	}
	text, err := os.ReadFile(path)
	in := new(document.Reader).Read(document.File{Name: path, Text: string(text), Walked: true})
	return err == nil && (len(in.Objects) > 0 || slices.ContainsFunc(in.Problems, func(p manifest.Problem) bool { return p.Lost }))
}

// FailOn returns the lowest level that fails the run: the one given, or else the configuration's. A change cannot use
// failOn to pass its own loosening, if the base makes that an error.
func (j *Job) FailOn(given finding.Level, r *finding.Report) finding.Level {
	forbidden := func(f finding.Finding) bool { return f.Rule == finding.RuleLoosened && f.Level == finding.Error }
	if given == "" && j.Config.FailOn == config.Never && slices.ContainsFunc(r.Findings, forbidden) {
		return finding.Error
	}
	return cmp.Or(given, j.Config.FailOn, finding.Error)
}

// Failed reports whether a finding that is not known to be old reaches the failing level.
func Failed(r *finding.Report, failOn finding.Level) bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Fails(failOn) })
}

// WriteFiles writes each output whole or not at all. One that fails does not stop the others.
func WriteFiles(ctx context.Context, r *finding.Report, outputs []Output, opts report.Options) error {
	opts.Color = false
	var errs []error
	for _, o := range outputs {
		errs = append(errs, atomicfile.Write(ctx, o.File.Name, o.to, func(w io.Writer) error { return write(w, o.Format, r, opts) }))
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
