package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run/atomicfile"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/run/fix"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Suggest gives verified fixes to the first findings of the job's report that fail the run. The job must have had Fixes set.
func (j *Job) Suggest(ctx context.Context, eng *engine.Engine, r *finding.Report, prefer fix.Preference, failOn finding.Level) error {
	return fix.Suggest(ctx, editable{Job: j, engine: eng, onlyVerifies: true}, r, j.fixOptions(r, prefer, failOn))
}

// Fix works out all the fixes for the job's report, and writes nothing.
func (j *Job) Fix(ctx context.Context, eng *engine.Engine, r *finding.Report, prefer fix.Preference, failOn finding.Level) (*fix.Result, error) {
	return fix.All(ctx, editable{Job: j, engine: eng}, r, j.fixOptions(r, prefer, failOn))
}

func (j *Job) fixOptions(r *finding.Report, prefer fix.Preference, failOn finding.Level) fix.Options {
	objects := r.Objects
	_, noGit := os.Lstat(filepath.Join(j.Root, ".git"))
	return fix.Options{Prefer: prefer, FailOn: failOn, IsTopOfWorkTree: noGit == nil, Secrets: sync.OnceValue(func() []string {
		var secrets []string
		for _, o := range objects {
			secrets = append(secrets, slices.Concat(o.FilledSecrets, helm.SecretTexts(o))...)
		}
		slices.Sort(secrets)
		return slices.Compact(secrets)
	})}
}

// WriteFixes replaces each file whole or not at all. It writes none if any is no longer as it was read.
func (j *Job) WriteFixes(ctx context.Context, result *fix.Result) error {
	names := slices.Sorted(maps.Keys(result.After))
	for _, name := range names {
		if err := j.checkUnchanged(name, result.Before[name]); err != nil {
			return fmt.Errorf("%s: %w, so no file was written", name, err)
		}
	}
	for i, name := range names {
		path := j.pathOfReported(name)
		to, err := j.tree.WritableAsNamed(path)
		if err == nil {
			err = atomicfile.Write(ctx, path, to, func(w io.Writer) error {
				if _, err := w.Write(result.After[name]); err != nil {
					return err
				}
				return j.checkUnchanged(name, result.Before[name])
			})
		}
		if err != nil {
			return fmt.Errorf("%w; %d of %d files were written", err, i, len(names))
		}
	}
	return nil
}

func (j *Job) checkUnchanged(name string, was []byte) error {
	path := j.pathOfReported(name)
	if is, err := j.tree.From(path).ReadFile(path, document.MaxFileSize); err != nil || !bytes.Equal(is, was) {
		return errors.New("it has changed since it was read")
	}
	return nil
}

// editable is a job that has run, as a fix.Repository.
type editable struct {
	*Job
	engine *engine.Engine
	// onlyVerifies says that no fix is proposed from the report of Audit, which then needs no advice.
	onlyVerifies bool
}

func (e editable) Read(name string) ([]byte, error) {
	path := e.pathOfReported(name)
	if err := e.checkEditable(path); err != nil {
		return nil, err
	}
	if !e.tree.WasRead(path) {
		return nil, errors.New("is no file of the repository")
	}
	tree := e.tree.From(path)
	text, err := tree.ReadFile(path, document.MaxFileSize)
	if err != nil {
		return nil, errors.New(source.Explain(err))
	}
	// The audit kept no copy to compare with. A date in the future says nothing.
	if info, err := tree.Stat(path); err != nil || info.ModTime().After(e.Now) && !info.ModTime().After(time.Now()) {
		return nil, errors.New("has changed since it was read")
	}
	return text, nil
}

// checkEditable refuses a real path that no fix may touch.
func (e editable) checkEditable(path string) error {
	holds := func(named config.Path) bool {
		dir := source.RealPath(named.Name)
		// A stand-in or snapshot that holds the manifests themselves says nothing of them.
		return named.Name != "" && dirs.Contains(dir, path) && !slices.ContainsFunc(e.ownPaths(), func(own string) bool { return dirs.Contains(dir, own) })
	}
	snapshots := e.commonSnapshots()
	for _, t := range slices.Concat(e.Targets, e.Config.Targets) {
		snapshots = append(snapshots, t.Snapshots...)
	}
	switch {
	case filepath.Base(path) == config.FileName || e.Config.File != "" && source.RealPath(e.Config.File) == path:
		return errors.New("is the configuration, and is never edited")
	case slices.ContainsFunc(snapshots, holds):
		return errors.New("is a snapshot, and is never edited")
	case holds(config.Path{Name: e.remotes.Cache.Dir}) || slices.ContainsFunc(e.sources(), func(s config.Source) bool { return holds(s.Path) }):
		return fix.ErrRemote
	}
	return nil
}

// ownPaths returns the real paths that the job's targets name for their manifests.
func (e editable) ownPaths() []string {
	var paths []string
	for _, t := range e.Targets {
		for _, path := range manifestPaths(t) {
			paths = append(paths, source.RealPath(path))
		}
	}
	return paths
}

func (e editable) Audit(ctx context.Context, edited fix.Texts) (*finding.Report, error) {
	trial, err := e.withEdits(edited)
	if err != nil {
		return nil, err
	}
	trial.skipsAdvice = e.onlyVerifies
	defer e.tree.NoteReadsOf(trial.tree)
	return trial.Audit(ctx, e.engine)
}

// MayBeShared is true of any file if the configuration has more targets, and otherwise of one outside the paths that were
// named, such as an overlay's base.
func (e editable) MayBeShared(name string) bool {
	if len(e.Config.Targets) > 0 {
		return len(e.unselected(e.Config)) > 0
	}
	path := e.pathOfReported(name)
	return dirs.Contains(e.Root, path) && !slices.ContainsFunc(e.ownPaths(), func(own string) bool { return dirs.Contains(own, path) })
}

func (e editable) AuditAll(ctx context.Context, edited fix.Texts) (*finding.Report, error) {
	all, err := e.withEdits(edited)
	if err != nil {
		return nil, err
	}
	all.Paths = nil
	all.Base = ""
	all.Baseline = ""
	all.Targets = all.Config.Targets
	if len(all.Targets) == 0 {
		all.Targets = []config.Target{{Name: DefaultTarget, Paths: config.Paths(e.Root)}}
	}
	return all.Audit(ctx, e.engine)
}

// withEdits returns the same job, on a tree that has other texts in some files.
func (j *Job) withEdits(edited fix.Texts) (*Job, error) {
	texts := map[string][]byte{}
	for name, text := range edited {
		texts[j.pathOfReported(name)] = text
	}
	trial := &Job{
		Request: j.Request, Config: j.Config, Targets: j.Targets, Now: j.Now,
		tree: j.tree.Edited(texts), snapshots: j.snapshots, checkouts: j.checkouts, ownFiles: slices.Clone(j.ownFiles),
	}
	trial.Fixes = false
	trial.configTree = trial.tree
	if j.ConfigFile != "" {
		trial.configTree = trial.tree.From(j.ConfigFile).AndRoot()
	}
	return trial, trial.planRemotes()
}
