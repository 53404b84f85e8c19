package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run/atomicfile"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// planRemotes checks the stand-ins, reads the lock, and gives the job its resolver.
func (j *Job) planRemotes() error {
	var paths []config.Path
	var standIns []remote.StandIn
	for _, s := range j.sources() {
		paths = append(paths, s.Path)
		standIns = append(standIns, remote.StandIn{URL: s.URL, Tree: j.treeFor(s.Path), Path: s.Path.Name})
	}
	if err := j.checkReadable(paths); err != nil {
		return err
	}
	var err error
	if j.lock, err = j.readLock(); err != nil {
		return err
	}
	j.remotes = &remote.Resolver{
		Tree: j.tree, StandIns: standIns, Cache: remote.FindCache(j.Cache), Command: "audit fetch",
		Pins: []func(remote.Request) (remote.Pin, bool){j.lock.Pin},
	}
	return nil
}

// sources returns the stand-ins in order of precedence: the last flag first, the configuration's last.
func (j *Job) sources() []config.Source {
	flags := slices.Clone(j.Sources)
	slices.Reverse(flags)
	return append(flags, j.Config.Sources...)
}

// lockPath returns where the lock is, or would be: beside the configuration, else in the root.
func (j *Job) lockPath() string {
	if j.Config.File != "" && !isPipe(j.Config.File) {
		return filepath.Join(j.Config.Dir, remote.LockFile)
	}
	return filepath.Join(j.Root, remote.LockFile)
}

// readLock returns an empty lock if there is none.
func (j *Job) readLock() (remote.Lock, error) {
	name := j.LockName()
	text, err := j.configTree.ReadFile(j.lockPath(), remote.MaxLockSize)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err != nil && !j.tree.Has(j.lockPath()):
		return remote.Lock{}, nil
	case err != nil:
		return nil, fmt.Errorf("the lock %s %s", name, source.Explain(err))
	}
	return remote.ParseLock(name, text)
}

// planBaseRemotes gives the base's job its resolver. Was is the configuration that the base had.
func (j *Job) planBaseRemotes(ctx context.Context, was *config.Config) {
	head := j.head
	committed := keep(was.Sources, func(s config.Source) bool { return j.isCommitted(s.Path.Name) })
	var standIns []remote.StandIn
	for _, s := range slices.Insert(head.sources(), len(head.Sources), committed...) {
		standIn := remote.StandIn{URL: s.URL, Tree: j.tree, Path: s.Path.Name}
		// What git does not keep has no earlier state, and serves both sides.
		if !j.isCommitted(s.Path.Name) && !j.commit.Tracked(ctx, source.RealPath(s.Path.Name)) {
			standIn.Tree = head.tree
		}
		standIns = append(standIns, standIn)
	}
	// A lock that was broken then pins nothing. Today's comes next, so that a range which merely moved is no change.
	j.lock, _ = j.readLock()
	j.remotes = &remote.Resolver{
		Tree: j.tree, StandIns: standIns, Cache: head.remotes.Cache, Command: "audit fetch --base",
		Pins: []func(remote.Request) (remote.Pin, bool){j.lock.Pin, head.lock.Pin, head.remotes.Cache.Ref},
	}
}

// Lock returns the pins that the job's lock had when it was planned.
func (j *Job) Lock() remote.Lock { return j.lock }

// RemoteCache returns the cache that the job reads.
func (j *Job) RemoteCache() remote.Cache { return j.remotes.Cache }

// LockName returns the report path of the lock.
func (j *Job) LockName() string {
	return path.Join(j.tree.ReportPath(filepath.Dir(j.lockPath())), remote.LockFile)
}

// ReadsAllTheLockServes reports whether the job asks for every remote that a bare audit would, so that a pin which it does
// not ask for is of no use.
func (j *Job) ReadsAllTheLockServes() bool {
	switch {
	case len(j.Paths)+len(j.Exclude)+len(j.Sources) > 0 || j.Tracked || j.NoFollow || j.sharesLock():
		return false
	case j.usesConfigTargets():
		return len(j.unselected(j.Config)) == 0
	}
	return dirs.Contains(source.RealPath("."), source.RealPath(filepath.Dir(j.lockPath())))
}

// sharesLock reports whether another configuration lies beside the lock, and so keeps its pins there too.
func (j *Job) sharesLock() bool {
	paths, _ := j.configTree.Glob(source.RealPath(filepath.Dir(j.lockPath())), "*.{yaml,yml}") // The pattern is valid.
	return slices.ContainsFunc(paths, func(path string) bool {
		if j.Config.File != "" && source.RealPath(path) == source.RealPath(j.Config.File) {
			return false
		}
		text, _ := j.configTree.ReadFile(path, config.MaxSize) // What cannot be read is no configuration.
		return slices.ContainsFunc(document.Read(path, text).Objects, config.IsConfig)
	})
}

// EditLock applies an edit to the lock as it is now, which another process may have changed since the job was planned. It
// writes the lock, whole or not at all, only if the edit changes it. It returns the lock before and after.
func (j *Job) EditLock(ctx context.Context, edit func(remote.Lock)) (before, after remote.Lock, err error) {
	dir := source.RealPath(filepath.Dir(j.lockPath()))
	defer atomicfile.Exclude(ctx, dir)()
	if before, err = j.readLock(); err != nil {
		return nil, nil, err
	}
	after = maps.Clone(before)
	edit(after)
	if maps.Equal(before, after) {
		return before, after, nil
	}
	to, err := j.tree.WritableAsNamed(filepath.Join(dir, remote.LockFile))
	if err != nil {
		return nil, nil, fmt.Errorf("the lock %s %w", j.LockName(), err)
	}
	text := after.Text()
	if len(text) > remote.MaxLockSize {
		return nil, nil, fmt.Errorf("the lock %s would be larger than the limit of %d MiB", j.LockName(), remote.MaxLockSize>>20)
	}
	return before, after, atomicfile.Write(ctx, j.lockPath(), to, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}
