package flux

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// Many clusters are bootstrapped from outside their repository, so that no file says where they start.

// A holder is a kustomization's directory, or that of some loose files, with a Kustomization that builds this repository.
type holder struct {
	dir   string
	parts []walker.Part
	reach
}

// A reach is what following leads to.
type reach struct {
	// read holds the files that are read, and built the directories that Kustomizations name.
	read, built walker.PathSet
}

func reachOf(outcome derive.Outcome) reach {
	r := reach{read: walker.PathSet{}, built: walker.PathSet{}}
	for _, result := range outcome.Results {
		r.read.Add(result.Reads...)
		r.built.Add(result.Dirs...)
	}
	return r
}

// covers reports whether a holder is deployed, or was left out of a directory that is.
func (r reach) covers(h *holder) bool {
	return r.built.Has(h.dir) || !slices.ContainsFunc(h.parts, func(part walker.Part) bool { return !r.read.HasPart(part) })
}

// guessEntries returns the entries among what the declared ones do not read, and takes their files from the rest.
func (f *Follower) guessEntries(ctx context.Context, r *Repository) ([]*Entry, error) {
	holders := f.candidates(r)
	isInCluster := func(h *holder) bool { return f.clusterDir(h.dir) != "" }
	if len(r.Entries) > 0 && !slices.ContainsFunc(holders, isInCluster) {
		return nil, nil
	}
	holders, err := f.outermost(ctx, holders)
	if err != nil {
		return nil, err
	}
	groups := f.groups(holders, len(r.Entries) > 0)
	var entries []*Entry
	// A directory within another comes first, so that the outer one is left without its files.
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(groups))) {
		entries = append(entries, f.guessedEntry(dir, groups[dir], r.Rest))
	}
	return entries, nil
}

// candidates returns what may be a holder and no declared entry covers, by directory.
func (f *Follower) candidates(r *Repository) []*holder {
	named := f.Listing.Named()
	byDir := map[string]*holder{}
	for _, part := range r.Rest.Parts() {
		dir := filepath.Dir(part.Path)
		if part.IsBuild() {
			dir = part.Path
		}
		isNamedFile := !part.IsBuild() && slices.Contains(named, part.Path)
		declares := slices.ContainsFunc(r.Entries, func(e *Entry) bool { return e.DeclaredIn == part.Path })
		if isNamedFile || declares || len(askedPaths(part.Input.Objects)) == 0 {
			continue
		}
		// Builds come last, and a file that the kustomization beside it does not list is not deployed.
		if byDir[dir] == nil || part.IsBuild() {
			byDir[dir] = &holder{dir: dir}
		}
		byDir[dir].parts = append(byDir[dir].parts, part)
	}
	holders := slices.SortedFunc(maps.Values(byDir), func(a, b *holder) int { return cmp.Compare(a.dir, b.dir) })
	for _, e := range r.Entries {
		holders = slices.DeleteFunc(holders, reachOf(e.outcome).covers)
	}
	return holders
}

// askedPaths returns the spec.path of each Kustomization that has a source, and so is no mere patch.
func askedPaths(objects []*manifest.Object) []string {
	var paths []string
	for _, o := range objects {
		if isOwner(o) && o.Type() == toolkit.Kustomization && o.Value.Get("spec", "sourceRef").IsSet() {
			paths = append(paths, o.Value.Get("spec", "path").Text())
		}
	}
	return paths
}

func objectsOf(holders ...*holder) []*manifest.Object {
	var objects []*manifest.Object
	for _, h := range holders {
		for _, part := range h.parts {
			objects = append(objects, part.Input.Objects...)
		}
	}
	return objects
}

// outermost follows each candidate by itself, and keeps the holders that no other covers. Of two that cover each other it
// keeps the first.
func (f *Follower) outermost(ctx context.Context, holders []*holder) ([]*holder, error) {
	errs := make([]error, len(holders))
	parallel.For(runtime.GOMAXPROCS(0), len(holders), func(i int) { errs[i] = f.explore(ctx, holders[i]) })
	holders = slices.DeleteFunc(holders, func(h *holder) bool { return len(h.built) == 0 })
	kept := slices.DeleteFunc(slices.Clone(holders), func(h *holder) bool {
		return slices.ContainsFunc(holders, func(other *holder) bool {
			return other != h && other.covers(h) && (other.dir < h.dir || !h.covers(other))
		})
	})
	return kept, cmp.Or(errs...)
}

// explore finds a candidate's reach. Nothing is fetched for it, since it may turn out not to be deployed.
func (f *Follower) explore(ctx context.Context, h *holder) error {
	objects := objectsOf(h)
	s := setting{sources: f.sourcesFor(h.dir, askedPaths(objects)...)}
	s.sources.Remotes = f.Remotes.Unrecorded()
	start := derive.Start{Objects: slices.Concat(f.Snapshots, objects), Namespace: f.Namespace, Skips: IsDumpAmong(nil)}
	outcome, err := derive.Run(ctx, s.builders(), start)
	h.reach = reachOf(outcome)
	return err
}

// groups returns the holders of each entry, by its directory.
func (f *Follower) groups(holders []*holder, hasDeclared bool) map[string][]*holder {
	byCluster := map[string][]*holder{}
	for _, h := range holders {
		if dir := f.clusterDir(h.dir); dir != "" {
			byCluster[dir] = append(byCluster[dir], h)
		}
	}
	groups := map[string][]*holder{}
	addEach := func(holders []*holder) {
		for _, h := range holders {
			groups[h.dir] = []*holder{h}
		}
	}
	for dir, within := range byCluster {
		if f.disagree(within) {
			addEach(within)
		} else {
			groups[dir] = within
		}
	}
	if len(groups) == 0 && !hasDeclared {
		addEach(holders)
	}
	return groups
}

// clusterDir returns the directory that a real path is in and that is taken for a cluster's, or "". That is a misdeclared
// one, which would otherwise pass for undeployed, or else clusters/NAME.
func (f *Follower) clusterDir(dir string) string {
	if i := slices.IndexFunc(f.misdeclared, func(home string) bool { return dirs.Contains(home, dir) }); i >= 0 {
		return f.misdeclared[i]
	}
	root := f.Listing.RootOf(dir)
	relative, _ := filepath.Rel(root, dir) // Both are absolute.
	names := strings.Split(relative, string(filepath.Separator))
	i := slices.Index(names, "clusters")
	if i < 0 || i+1 == len(names) {
		return ""
	}
	return filepath.Join(root, filepath.Join(names[:i+2]...))
}

// disagree reports whether two holders define one Kustomization differently.
func (f *Follower) disagree(holders []*holder) bool {
	parts := make([]walker.Part, len(holders))
	for i, h := range holders {
		parts[i].Input.Objects = slices.DeleteFunc(objectsOf(h), func(o *manifest.Object) bool { return o.Type() != toolkit.Kustomization })
	}
	for range walker.Clashes(parts, f.Namespace) {
		return true
	}
	return false
}

// guessedEntry takes from the rest what a walk of the directory alone would read, less what its holders deploy or leave out.
func (f *Follower) guessedEntry(dir string, holders []*holder, rest *walker.Found) *Entry {
	e := &Entry{Dir: dir, Name: f.Listing.Name(dir)}
	e.sources = f.sourcesFor(holders[0].dir, askedPaths(objectsOf(holders...))...)
	e.isWhole = dir == f.clusterDir(dir) && f.Listing.Covers(dir)
	own, deployed := walker.PathSet{}, walker.PathSet{}
	for _, h := range holders {
		maps.Copy(deployed, h.built)
		maps.Copy(deployed, h.read)
	}
	for _, h := range holders {
		for _, part := range h.parts {
			if h.read.HasPart(part) {
				e.seeds = append(e.seeds, part.Input.Objects...)
			} else {
				own.Add(part.Path)
			}
		}
	}
	isBuild := slices.ContainsFunc(rest.Parts(), func(part walker.Part) bool { return part.IsBuild() && part.Path == dir })
	within := walker.PathSet{dir: true}
	e.walked = rest.Take(func(part walker.Part) bool {
		isWalked := within.Has(part.Path) && (!isBuild || part.Path == dir)
		return own[part.Path] || isWalked && !deployed.HasPart(part)
	})
	return e
}
