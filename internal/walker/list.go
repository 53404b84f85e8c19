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
	// mayBePatch says that it lies below a kustomization's directory.
	mayBePatch bool
	// helmfile is set once the file is read, if it is one.
	helmfile *helmfileText
	// tree is where the file is read, and bounds what it may name. It is nil for a pipe.
	tree *source.Tree
}

const hiddenReason = "a hidden or vendored directory, which is read only when named"

// A link leads to a directory. Its paths are real.
type link struct {
	name, path, target string
	tree               *source.Tree
}

// Listing is what is found under the paths before any manifest is read.
type Listing struct {
	// tree is that of the path being listed.
	tree    *source.Tree
	reader  *document.Reader
	options Options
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
	// others are the files under other names than a manifest's that may hold some all the same.
	others []*file
	links  []link
	// absent holds the submodules that are not checked out.
	absent []Part
	// named holds what each path that the user gave leads to.
	named []string
	// walked are the directories that were named, and excluded what the options kept the walk from.
	walked, excluded []string

	seenFiles map[string]*file
	seenDirs  map[string]bool
	omitted   map[string]bool
	// kustomizationDirs are the directories that have a kustomization, in the walk or above it.
	kustomizationDirs map[string]bool
	// lookedAbove holds the directories above the named paths, and listedAbove the resources of their kustomizations.
	lookedAbove, listedAbove map[string]bool
}

func list(ctx context.Context, paths []string, options Options) (*Listing, error) {
	l := &Listing{
		tree: options.Tree, reader: new(document.Reader), options: options,
		seenFiles: map[string]*file{}, seenDirs: map[string]bool{}, omitted: map[string]bool{},
		kustomizationDirs: map[string]bool{}, lookedAbove: map[string]bool{}, listedAbove: map[string]bool{},
	}
	for _, path := range options.Omit {
		l.omitted[l.tree.RealPath(path)] = true
	}
	for _, path := range paths {
		if path == StdinPath {
			l.add(&file{path: StdinPath, name: cmp.Or(options.StdinName, "stdin"), named: true})
			l.named = append(l.named, StdinPath)
			continue
		}
		l.tree = options.Tree.From(path)
		info, err := l.tree.Stat(path)
		resolved := l.tree.RealPath(path)
		switch {
		case err != nil:
		case info.IsDir() && kustomize.Exists(l.tree, path):
			err = l.namedKustomization(ctx, resolved, path)
		case info.IsDir():
			l.noteKustomizationsAbove(resolved)
			l.walked = append(l.walked, resolved)
			err = l.directory(ctx, resolved, path)
		case info.Mode().IsRegular():
			l.noteKustomizationsAbove(resolved)
			l.add(l.newFile(resolved, path, true))
		default:
			// The link behind /dev/stdin or /dev/fd/63 names a pipe that cannot be opened by that name.
			l.add(&file{path: path, name: filepath.ToSlash(filepath.Clean(path)), named: true})
			resolved = path
		}
		l.named = append(l.named, resolved)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
	}
	return l, ctx.Err()
}

func (l *Listing) newFile(resolved, given string, named bool) *file {
	return &file{path: resolved, name: l.tree.ReportPathOf(resolved, given), named: named, mayBePatch: l.mayBePatch(resolved), tree: l.tree}
}

// add lists a file once, however many paths lead to it.
func (l *Listing) add(f *file) {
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

// aside returns an empty listing with the same options, for a look into a directory that adds nothing to l.
func (l *Listing) aside(tree *source.Tree, kustomizationDirs map[string]bool) *Listing {
	return &Listing{
		tree: tree, options: l.options, omitted: l.omitted, kustomizationDirs: kustomizationDirs,
		seenFiles: map[string]*file{}, seenDirs: map[string]bool{},
	}
}

// namedKustomization lists a directory that stands for its build and nothing else.
func (l *Listing) namedKustomization(ctx context.Context, dir, given string) error {
	within := l.aside(l.tree, l.kustomizationDirs)
	err := within.directory(ctx, dir, given)
	l.unlisted = slices.Concat(l.unlisted, within.files, within.kustomizations)
	name := filepath.Base(kustomize.FileIn(l.tree, dir))
	l.add(l.newFile(filepath.Join(dir, name), filepath.Join(given, name), true))
	return err
}

// directory lists what is under dir, which the user's path spells as given.
func (l *Listing) directory(ctx context.Context, dir, given string) error {
	if l.seenDirs[dir] || ctx.Err() != nil {
		return ctx.Err()
	}
	l.seenDirs[dir] = true
	entries, err := l.tree.ReadDir(dir)
	if err != nil {
		return err
	}
	has := func(isName func(string) bool) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
			return isName(e.Name()) && !e.IsDir() && !l.isExcluded(filepath.Join(dir, e.Name()))
		})
	}
	switch {
	case len(entries) == 0:
		l.emptyDirectory(dir, given)
	case has(func(name string) bool { return name == helm.ChartFile }):
		entries = l.chart(dir, given, entries)
	case has(kustomize.IsFileName):
		l.kustomizationDirs[dir] = true
	}
	for _, entry := range entries {
		l.entry(ctx, entry, filepath.Join(dir, entry.Name()), filepath.Join(given, entry.Name()))
	}
	return nil
}

func (l *Listing) entry(ctx context.Context, entry fs.DirEntry, path, given string) {
	name := entry.Name()
	switch {
	case name == ".git", l.omitted[path]:
	case l.isExcluded(path):
		l.excluded = append(l.excluded, path)
		l.skip(l.tree.ReportPathOf(path, given), "excluded")
	case entry.IsDir() && isHidden(name):
		l.skip(l.tree.ReportPathOf(path, given), hiddenReason)
	case entry.IsDir():
		if err := l.directory(ctx, path, given); err != nil {
			l.notes.Append(unreadable(l.tree.ReportPathOf(path, given), err))
		}
	case entry.Type()&fs.ModeSymlink != 0:
		l.link(path, given)
	default:
		l.file(name, entry.Type(), path, given)
	}
}

// link lists what a link leads to.
func (l *Listing) link(path, given string) {
	name, reported, target := filepath.Base(path), l.tree.ReportPathOf(path, given), l.tree.RealPath(path)
	info, err := l.tree.Stat(path)
	isDir := err == nil && info.IsDir() || source.IsRefused(err) && !isManifestName(name) && l.tree.From(target).IsDir(target)
	switch {
	case isDir && isHidden(name):
		l.skip(reported, hiddenReason)
	case isDir:
		l.links = append(l.links, link{reported, path, target, l.tree})
	case l.omitted[target]:
	case err == nil && isManifestName(name):
		l.file(name, info.Mode(), target, given)
	case err == nil && info.Mode().IsRegular() && mayHoldManifests(name):
		l.others = append(l.others, &file{path: target, name: reported, tree: l.tree, mayBePatch: l.mayBePatch(path)})
	case !isManifestName(name):
	case source.IsRefused(err):
		l.notes.Append(unreadable(reported, fmt.Errorf("its link %w", err)))
	default:
		l.notes.Append(unreadable(reported, fmt.Errorf("its link is broken: %w", err)))
	}
}

// file lists what the walk met under a name, and what is no directory.
func (l *Listing) file(name string, mode fs.FileMode, path, given string) {
	if !isManifestName(name) && !mayHoldManifests(name) {
		return
	}
	f := l.newFile(path, given, false)
	switch {
	case isManifestName(name) && mode.IsRegular():
		l.add(f)
	case isManifestName(name):
		l.skip(f.name, "not a regular file")
	case mode.IsRegular():
		l.others = append(l.others, f)
	}
}

func (l *Listing) isExcluded(path string) bool {
	return l.options.Excludes != nil && l.options.Excludes(path)
}

// isHidden reports whether a name starts with a dot, or is that of a directory of other people's code.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"vendor", "node_modules", "cue.mod"}, name)
}

func isManifestName(name string) bool { return !isHidden(name) && Reads(name) }

func (l *Listing) skip(name, reason string) {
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
