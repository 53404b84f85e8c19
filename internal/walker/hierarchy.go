package walker

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/configsync"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// placeHierarchies finds the hierarchical repositories of Config Sync that loose files lie in, and gives their objects
// their namespaces. The paths may name only a part of one, so its structure is read from the tree.
func (p *Found) placeHierarchies(ctx context.Context) error {
	tops := map[string]*source.Tree{}
	seen := map[string]bool{}
	for _, f := range p.listing.files {
		for dir := filepath.Dir(f.path); f.tree != nil && !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if name := filepath.Base(dir); name == configsync.NamespacesDir || name == configsync.ClusterDir {
				tops[filepath.Dir(dir)] = f.tree
			}
		}
	}
	for _, top := range slices.Sorted(maps.Keys(tops)) {
		system, _, err := p.readAside(ctx, tops[top], filepath.Join(top, configsync.SystemDir))
		if err == nil && slices.ContainsFunc(system, holdsRepo) {
			p.hierarchies = append(p.hierarchies, top)
			err = p.placeHierarchy(ctx, tops[top], top)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func holdsRepo(part Part) bool {
	return slices.ContainsFunc(part.Input.Objects, func(o *manifest.Object) bool { return o.Type() == configsync.RepoType })
}

func (p *Found) placeHierarchy(ctx context.Context, tree *source.Tree, top string) error {
	namespaces := filepath.Join(top, configsync.NamespacesDir)
	all, partial, err := p.readAside(ctx, tree, namespaces)
	if err != nil {
		return err
	}
	fileOf := func(part Part) configsync.File {
		dir, _ := filepath.Rel(top, filepath.Dir(part.Path)) // Both are absolute.
		return configsync.File{Dir: filepath.ToSlash(dir), Objects: part.Input.Objects}
	}
	files := make([]configsync.File, len(all))
	for i, part := range all {
		files[i] = fileOf(part)
	}
	hierarchy := configsync.New(files)
	hierarchy.Partial = partial
	for i, part := range p.loose {
		if dirs.Contains(namespaces, part.Path) || dirs.Contains(filepath.Join(top, configsync.ClusterDir), part.Path) {
			p.loose[i].Input.Objects = nil
			p.loose[i].Input.Append(hierarchy.Place(fileOf(part), func(string) bool { return true }))
		}
	}
	// A namespace that is walked inherits from the directories above it, even if those are not.
	isWalked := func(dir string) bool { return p.listing.seenDirs[filepath.Join(top, filepath.FromSlash(dir))] }
	for i, part := range all {
		if p.listing.seenFiles[part.Path] == nil && !isWalked(files[i].Dir) {
			inherited := hierarchy.Place(files[i], isWalked)
			p.derived = append(p.derived, Part{Input: manifest.Input{Objects: inherited.Objects, Gaps: inherited.Gaps}})
		}
	}
	return nil
}

// readAside returns the files that a walk of dir finds, and whether it passes over any. It reads only those that are not
// loose parts already.
func (p *Found) readAside(ctx context.Context, tree *source.Tree, dir string) (parts []Part, partial bool, err error) {
	within := p.listing.aside(tree, map[string]bool{})
	within.reader = p.listing.reader
	within.options.Progress = nil
	if !tree.IsDir(dir) || within.directory(ctx, dir, dir) != nil {
		return nil, true, ctx.Err()
	}
	for _, part := range p.loose {
		if within.seenFiles[part.Path] != nil {
			parts = append(parts, part)
		}
	}
	rest := slices.DeleteFunc(within.files, func(f *file) bool { return p.listing.seenFiles[f.path] != nil })
	inputs, err := within.readFiles(ctx, rest)
	for i, in := range inputs {
		parts = append(parts, Part{Path: rest[i].path, Input: in})
	}
	return parts, len(within.excluded) > 0, err
}
