package walker

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// A deployer's own objects say which files go to which cluster. These methods let it divide what a walk finds.

// Named returns the real path of each file and directory that the user gave. That of a kustomization's file is its directory.
func (l *Listing) Named() []string {
	named := slices.Clone(l.named)
	for i, path := range named {
		if IsKustomization(path) {
			named[i] = filepath.Dir(path)
		}
	}
	return named
}

// Covers reports whether a real path lies within the paths, and is not excluded.
func (l *Listing) Covers(path string) bool {
	holdsIt := func(dir string) bool { return dirs.Contains(dir, path) }
	return slices.ContainsFunc(l.named, holdsIt) && !slices.ContainsFunc(l.excluded, holdsIt)
}

// Name returns the report path of a real one.
func (l *Listing) Name(path string) string { return l.nameOf(path) }

// RootOf returns the root of the repository that a real path is in. Outside any, it is the directory that the user named.
func (l *Listing) RootOf(start string) string {
	if dirs.Contains(l.options.Tree.Root(), start) {
		return l.options.Tree.Root()
	}
	if top, found := source.WorkTree(start); found {
		return top
	}
	for _, named := range l.Named() {
		if dirs.Contains(named, start) && l.options.Tree.From(named).IsDir(named) {
			return named
		}
	}
	return l.options.Tree.Root()
}

// Written returns the objects, as they are written, of each regular file that has the given name or holds all the texts of one set.
// What is wrong with such a file is for its reader to report.
func (l *Listing) Written(ctx context.Context, name string, sets ...[]string) []Part {
	files := slices.DeleteFunc(slices.Concat(l.files, l.unlisted), func(f *file) bool { return f.tree == nil })
	parts := make([]Part, len(files))
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	parallel.For(runtime.GOMAXPROCS(0), len(files), func(i int) {
		f := files[i]
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		if ctx.Err() != nil || !f.readSmall(buffer) {
			return
		}
		holdsAll := func(texts []string) bool {
			return !slices.ContainsFunc(texts, func(text string) bool { return !bytes.Contains(buffer.Bytes(), []byte(text)) })
		}
		if filepath.Base(f.path) == name || slices.ContainsFunc(sets, holdsAll) {
			parts[i] = Part{Path: f.path, Input: document.Read(f.name, bytes.Clone(buffer.Bytes()))}
		}
	})
	return slices.DeleteFunc(parts, func(part Part) bool { return part.Path == "" })
}

// readSmall fills a buffer with the file's text, unless it is larger than any that a person or a bootstrap writes.
func (f *file) readSmall(buffer *bytes.Buffer) bool {
	const limit = 4 << 20
	handle, err := f.open()
	if err != nil {
		return false
	}
	defer func() { _ = handle.Close() }() // Nothing was written.
	buffer.Reset()
	size, err := buffer.ReadFrom(io.LimitReader(handle, limit))
	return err == nil && size < limit
}

// BuildsOf returns what each root that reads a file gives. Nothing is fetched for it.
func (l *Listing) BuildsOf(ctx context.Context, path string) ([]manifest.Input, error) {
	all, isRoot := l.loadKustomizations(l.options.Remotes.Unrecorded())
	var builds []manifest.Input
	for _, k := range all {
		if !isRoot[k] || !slices.Contains(k.Files(), path) {
			continue
		}
		built, err := k.BuildFor(ctx, helm.Cluster{})
		if err != nil {
			return nil, err
		}
		builds = append(builds, built.Input)
	}
	return builds, nil
}

// PathSet holds real paths, each with all that is below it.
type PathSet map[string]bool

// Add adds paths.
func (s PathSet) Add(paths ...string) {
	for _, path := range paths {
		s[path] = true
	}
}

// Has reports whether a path, or a directory above it, is in the set.
func (s PathSet) Has(path string) bool {
	for ; len(s) > 0; path = filepath.Dir(path) {
		if s[path] {
			return true
		}
		if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

// HasPart reports whether a loose file, or the kustomization file of a build, is in the set.
func (s PathSet) HasPart(part Part) bool { return s.Has(part.Path) || s[part.file] }

// Omit takes off the listing what another has read, even if the user named it.
func (l *Listing) Omit(read PathSet) {
	isRead := func(f *file) bool { return read.Has(f.path) }
	l.files = slices.DeleteFunc(l.files, isRead)
	l.kustomizations = slices.DeleteFunc(l.kustomizations, isRead)
	l.unlisted = slices.DeleteFunc(l.unlisted, isRead)
	l.others = slices.DeleteFunc(l.others, isRead)
	l.charts = slices.DeleteFunc(l.charts, read.HasPart)
}

// Parts returns the loose files, and then the builds.
func (p *Found) Parts() []Part { return slices.Concat(p.loose, p.roots) }

// UnrenderedCharts returns the real directory of each chart that was walked, and that nothing has rendered.
func (p *Found) UnrenderedCharts() []string {
	paths := make([]string, len(p.charts))
	for i, chart := range p.charts {
		paths[i] = chart.Path
	}
	return paths
}

// ExplainChart has the note on an unrendered chart say what the problem of a failed render does, if there is one.
func (p *Found) ExplainChart(failed Part) {
	for _, chart := range p.charts {
		if chart.Path == failed.Path && len(chart.Input.Problems) > 0 && len(failed.Input.Problems) > 0 {
			note, cause := &chart.Input.Problems[0], failed.Input.Problems[0]
			note.Message, note.Help, note.Related = cause.Message, cause.Help, cause.Related
		}
	}
}

// ConfiguredCharts returns what Add was given.
func (p *Found) ConfiguredCharts() []Part { return p.derived }

// TakeCharts removes the ConfiguredCharts, and returns them.
func (p *Found) TakeCharts() []Part { return move(&p.derived, func(Part) bool { return true }) }

// IsBuild reports whether a part is that of a kustomization.
func (part Part) IsBuild() bool { return part.Kustomization != "" }

// Take moves the parts that pass a test to a Found of their own.
func (p *Found) Take(test func(Part) bool) *Found {
	taken := &Found{listing: p.listing}
	var builds []build
	for i, root := range p.roots {
		if test(root) {
			taken.builds = append(taken.builds, p.builds[i])
		} else {
			builds = append(builds, p.builds[i])
		}
	}
	p.builds = builds
	taken.roots = move(&p.roots, test)
	taken.loose = move(&p.loose, test)
	taken.charts = move(&p.charts, test)
	taken.unread = move(&p.unread, test)
	taken.helmfiles = move(&p.helmfiles, test)
	return taken
}

func move(from *[]Part, test func(Part) bool) []Part {
	var moved, kept []Part
	for _, part := range *from {
		if test(part) {
			moved = append(moved, part)
		} else {
			kept = append(kept, part)
		}
	}
	*from = kept
	return moved
}

// IsEmpty reports whether there is no part at all.
func (p *Found) IsEmpty() bool {
	return len(p.roots)+len(p.loose)+len(p.charts)+len(p.unread)+len(p.helmfiles) == 0
}

// TakeObjects removes the objects that pass a test, and returns them.
func (p *Found) TakeObjects(test func(*manifest.Object) bool) []*manifest.Object {
	var taken []*manifest.Object
	for _, parts := range [][]Part{p.loose, p.roots} {
		for i := range parts {
			in := &parts[i].Input
			for _, o := range in.Objects {
				if test(o) {
					taken = append(taken, o)
				}
			}
			in.Objects = slices.DeleteFunc(slices.Clone(in.Objects), test)
		}
	}
	return taken
}
