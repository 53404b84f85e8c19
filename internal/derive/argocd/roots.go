package argocd

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// install follows each holder, and makes installations of those that no other accounts for.
func (r *Repository) install(ctx context.Context, holders []*holder) error {
	if err := r.explore(ctx, holders); err != nil {
		return err
	}
	holders, err := r.splitDirectories(ctx, holders)
	if err != nil {
		return err
	}
	slices.SortStableFunc(holders, byName)
	roots := r.follower.outermost(holders)
	for {
		r.Installations = installationsOf(roots)
		joint := slices.DeleteFunc(slices.Clone(r.Installations), func(in *Installation) bool { return len(in.roots) == 1 })
		if err := r.followEach(ctx, joint, false); err != nil {
			return err
		}
		// With the cluster Secrets of another root, one may reach further than it did alone.
		for _, in := range joint {
			in.creditRoots()
		}
		fewer := r.follower.outermost(roots)
		if len(fewer) == len(roots) {
			return nil
		}
		roots = fewer
	}
}

// explore follows each holder by itself.
func (r *Repository) explore(ctx context.Context, holders []*holder) error {
	alone := make([]*Installation, len(holders))
	for i, h := range holders {
		h.alone = &Installation{Name: h.name, roots: []*holder{h}}
		alone[i] = h.alone
	}
	if err := r.followEach(ctx, alone, false); err != nil {
		return err
	}
	for _, h := range holders {
		for _, result := range h.alone.followed.Results {
			h.reaches(result)
		}
	}
	return nil
}

// splitDirectories replaces the loose files of a directory, if some clash by name, by a holder for each of those.
func (r *Repository) splitDirectories(ctx context.Context, holders []*holder) ([]*holder, error) {
	var all []*holder
	for _, h := range holders {
		if h.form != looseFiles || len(h.own) == 1 || !h.alone.applications().hasVariants() {
			all = append(all, h)
			continue
		}
		split, err := r.split(ctx, h)
		if err != nil {
			return nil, err
		}
		all = append(all, split...)
	}
	return all, nil
}

func (r *Repository) split(ctx context.Context, h *holder) ([]*holder, error) {
	files := make([]*holder, len(h.own))
	for i, part := range h.own {
		name := strings.TrimSuffix(r.follower.Flux.Listing.Name(part.Path), filepath.Ext(part.Path))
		files[i] = &holder{name: name, dir: h.dir, form: looseFiles, own: h.own[i : i+1], others: h.others}
	}
	if err := r.explore(ctx, files); err != nil {
		return nil, err
	}
	clashes := clashesByName(files)
	var clashing []*holder
	others := slices.Clone(h.others)
	for i, file := range files {
		if slices.Contains(clashes[i], true) {
			clashing = append(clashing, file)
		} else {
			others = append(others, file.own...)
		}
	}
	switch {
	case len(clashing) == 0:
		return []*holder{h}, nil
	case len(clashing) == len(files):
		return clashing, nil
	}
	for _, file := range clashing {
		file.others = others
	}
	return clashing, r.explore(ctx, clashing)
}

// outermost returns the holders that no other covers. Of those that cover each other it keeps the first.
func (f *Follower) outermost(holders []*holder) []*holder {
	covers := make([][]bool, len(holders))
	for i, h := range holders {
		covers[i] = make([]bool, len(holders))
		kustomizations := h.kustomizationDirs()
		for k, other := range holders {
			covers[i][k] = i != k && (h.deploys(other) || f.leavesOut(h, kustomizations, other))
		}
	}
	var roots []*holder
	for i, h := range holders {
		isCovered := false
		for k := range holders {
			isCovered = isCovered || covers[k][i] && (k < i || !covers[i][k])
		}
		if !isCovered {
			roots = append(roots, h)
		}
	}
	// Three or more may cover each other in a ring.
	if len(roots) == 0 {
		return holders[:1]
	}
	return roots
}

func (h *holder) deploys(other *holder) bool {
	return !slices.ContainsFunc(other.own, func(part walker.Part) bool { return !other.isReadIn(h.read, part) })
}

// kustomizationDirs returns the directories of the kustomizations that the holder itself is built from.
func (h *holder) kustomizationDirs() map[string]bool {
	found := map[string]bool{}
	for _, part := range h.own {
		for _, file := range part.Reads {
			if walker.IsKustomization(file) {
				found[filepath.Dir(file)] = true
			}
		}
	}
	return found
}

// leavesOut reports whether another holder lies in or below a directory that h has built and the other has not, as an
// application does that was commented out. An overlay may well lie below the kustomization of another cluster.
func (f *Follower) leavesOut(h *holder, kustomizations map[string]bool, other *holder) bool {
	isEnvironment := h.form == rootChart && other.form == rootChart && h.dir == other.dir
	if isEnvironment || other.form == standardInput || other.form == configuredChart {
		return false
	}
	isOutside := func(file string) bool { return !dirs.Contains(other.dir, file) }
	isSelfContained := other.form == looseFiles || other.form == kustomization && !slices.ContainsFunc(other.own[0].Reads, isOutside)
	top := other.alone.checkout.root
	for dir := other.dir; dir != top && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if h.built[dir] && !other.built[dir] || kustomizations[dir] && isSelfContained {
			return true
		}
	}
	return false
}

// isLeftOut reports whether a root of an installation has left out a kustomization that is no holder.
func (f *Follower) isLeftOut(in *Installation, build walker.Part) bool {
	other := &holder{dir: build.Path, form: looseFiles, alone: in}
	return slices.ContainsFunc(in.roots, func(root *holder) bool { return f.leavesOut(root, root.kustomizationDirs(), other) })
}
