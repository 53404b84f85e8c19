package walker

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// file is a file or stream to be read.
type file struct {
	// path is absolute with links resolved, so it identifies the file. For standard input it is StdinPath.
	path string
	// name is the report path.
	name string
	// named says that the user gave the file itself, and not a directory above it.
	named bool
	// tree is where the file is read, and bounds what it may name. It is nil for a pipe.
	tree *source.Tree
}

// listing is what is found under the paths before any manifest is read.
type listing struct {
	// tree is that of the path being listed.
	tree   *source.Tree
	reader *document.Reader
	// files are in the order of the paths, and by name within a directory.
	files []*file
	// kustomizations are the kustomization files. They are not among files.
	kustomizations []*file
	// unlisted are the files under a named kustomization's directory. Those that its build does not read are skipped.
	unlisted []*file
	// charts holds the directory of each chart that was found, with the note that it is not rendered.
	charts []Part
	// notes holds the problems and skips that need no file to be read.
	notes manifest.Input

	seenFiles map[string]*file
	seenDirs  map[string]bool
	excluded  map[string]bool
}

func list(ctx context.Context, paths []string, options Options) (*listing, error) {
	l := &listing{
		tree: options.Tree, reader: new(document.Reader),
		seenFiles: map[string]*file{}, seenDirs: map[string]bool{}, excluded: map[string]bool{},
	}
	for _, path := range options.Exclude {
		l.excluded[l.tree.RealPath(path)] = true
	}
	for _, path := range paths {
		if path == StdinPath {
			l.add(&file{path: StdinPath, name: cmp.Or(options.StdinName, "stdin"), named: true})
			continue
		}
		l.tree = options.Tree.From(path)
		info, err := l.tree.Stat(path)
		switch {
		case err != nil:
		case info.IsDir() && kustomize.Exists(l.tree, path):
			err = l.namedKustomization(ctx, l.tree.RealPath(path), path)
		case info.IsDir():
			err = l.directory(ctx, l.tree.RealPath(path), path)
		case info.Mode().IsRegular():
			l.add(l.newFile(l.tree.RealPath(path), path, true))
		default:
			// The link behind /dev/stdin or /dev/fd/63 names a pipe that cannot be opened by that name.
			l.add(&file{path: path, name: filepath.ToSlash(filepath.Clean(path)), named: true})
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
	}
	return l, ctx.Err()
}

func (l *listing) newFile(resolved, given string, named bool) *file {
	return &file{path: resolved, name: l.tree.ReportPathOf(resolved, given), named: named, tree: l.tree}
}

// add lists a file once, however many paths lead to it.
func (l *listing) add(f *file) {
	if seen := l.seenFiles[f.path]; seen != nil {
		seen.named = seen.named || f.named
		return
	}
	l.seenFiles[f.path] = f
	if kustomize.IsFileName(filepath.Base(f.path)) {
		l.kustomizations = append(l.kustomizations, f)
	} else {
		l.files = append(l.files, f)
	}
}

// namedKustomization lists a directory that stands for its build and nothing else.
func (l *listing) namedKustomization(ctx context.Context, dir, given string) error {
	within := *l
	within.files, within.kustomizations, within.seenFiles, within.seenDirs = nil, nil, map[string]*file{}, map[string]bool{}
	err := within.directory(ctx, dir, given)
	l.unlisted = slices.Concat(l.unlisted, within.files, within.kustomizations)
	name := filepath.Base(kustomize.FileIn(l.tree, dir))
	l.add(l.newFile(filepath.Join(dir, name), filepath.Join(given, name), true))
	return err
}

// directory lists what is under dir, which the user's path spells as given.
func (l *listing) directory(ctx context.Context, dir, given string) error {
	if l.seenDirs[dir] || ctx.Err() != nil {
		return ctx.Err()
	}
	l.seenDirs[dir] = true
	entries, err := l.tree.ReadDir(dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == helm.ChartFile && !e.IsDir() }) {
		entries = l.chart(dir, given, entries)
	}
	for _, entry := range entries {
		l.entry(ctx, entry, filepath.Join(dir, entry.Name()), filepath.Join(given, entry.Name()))
	}
	return nil
}

func (l *listing) entry(ctx context.Context, entry fs.DirEntry, path, given string) {
	name, mode := entry.Name(), entry.Type()
	wanted := hasManifestExtension(name) || kustomize.IsFileName(name)
	switch {
	case strings.HasPrefix(name, "."), name == "vendor", name == "node_modules", l.excluded[path]:
		return
	case mode.IsDir():
		if err := l.directory(ctx, path, given); err != nil {
			l.notes.Append(unreadable(l.tree.ReportPathOf(path, given), err))
		}
		return
	case mode&fs.ModeSymlink != 0:
		info, err := l.tree.Stat(path)
		switch {
		case err == nil && info.IsDir() || source.IsRefused(err) && !wanted && l.tree.From(l.tree.RealPath(path)).IsDir(l.tree.RealPath(path)):
			l.skip(l.tree.ReportPathOf(path, given), "a link to a directory, which is followed only when named")
			return
		case !wanted:
			return
		case source.IsRefused(err):
			l.notes.Append(unreadable(l.tree.ReportPathOf(path, given), fmt.Errorf("its link %w", err)))
			return
		case err != nil:
			l.notes.Append(unreadable(l.tree.ReportPathOf(path, given), fmt.Errorf("its link is broken: %w", err)))
			return
		}
		path, mode = l.tree.RealPath(path), info.Mode()
	case !wanted:
		return
	}
	switch f := l.newFile(path, given, false); {
	case l.excluded[path]:
	case mode.IsRegular():
		l.add(f)
	default:
		l.skip(f.name, "not a regular file")
	}
}

func (l *listing) skip(name, reason string) {
	l.notes.Skipped = append(l.notes.Skipped, manifest.Skip{File: name, Reason: reason})
}

// Reads reports whether a walk would read a file of this name.
func Reads(path string) bool { return hasManifestExtension(path) || IsKustomization(path) }

// IsKustomization reports whether a file has one of the names that kustomize looks for.
func IsKustomization(path string) bool { return kustomize.IsFileName(filepath.Base(path)) }

// hasManifestExtension is kubectl's test, which knows lower case only.
func hasManifestExtension(name string) bool {
	extension := filepath.Ext(name)
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

func unreadable(name string, err error) manifest.Input {
	return manifest.Input{Problems: []manifest.Problem{{
		Rule:     document.RuleUnreadable,
		Message:  fmt.Sprintf("%s cannot be read: %v", name, source.Cause(err)),
		Location: manifest.Location{File: name, Line: 1},
		Lost:     true,
	}}}
}
