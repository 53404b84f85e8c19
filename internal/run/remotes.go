package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/run/config"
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
	if j.Config.File != "" {
		return filepath.Join(j.Config.Dir, remote.LockFile)
	}
	return filepath.Join(j.Root, remote.LockFile)
}

// readLock returns an empty lock if there is none.
func (j *Job) readLock() (remote.Lock, error) {
	name := j.tree.ReportPath(j.lockPath())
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
