package walker

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// A CI job often has less of a repository than the deployer does: no submodules, or a sparse checkout.

// emptyDirectory notes a directory that is empty because it is a submodule which is not checked out.
func (l *Listing) emptyDirectory(dir, given string) {
	top, _ := source.WorkTree(filepath.Dir(dir))
	line := gitrev.Submodules(l.tree, top)[dir]
	if line == 0 {
		return
	}
	name := l.tree.ReportPathOf(dir, given)
	in := notAudited(name, "a submodule that is not checked out",
		"the submodule "+name+" is not checked out, so what is in it was not audited",
		"Run git submodule update --init --recursive first.")
	in.Problems[0].Subject = name
	in.Problems[0].Location = manifest.Location{File: l.tree.ReportPath(filepath.Join(top, gitrev.SubmodulesFile)), Line: line}
	l.absent = append(l.absent, Part{Path: dir, Input: in})
}

// leftOutOf returns the real paths of the manifests that a walk of dir would read if the checkout were not sparse.
func (l *Listing) leftOutOf(ctx context.Context, dir string) ([]string, error) {
	absent, err := l.options.Checkouts.LeftOut(ctx, dir)
	var manifests []string
	for _, path := range absent {
		if dirs.Contains(dir, path) && Reads(path) && l.wouldReach(dir, path) {
			manifests = append(manifests, path)
		}
	}
	return manifests, err
}

// wouldReach reports whether a walk of dir would come to a path below it, and take it for a manifest.
func (l *Listing) wouldReach(dir, path string) bool {
	if l.isBelowKustomization(path) || slices.ContainsFunc(l.charts, func(chart Part) bool { return dirs.Contains(chart.Path, path) }) {
		return false
	}
	for ; path != dir; path = filepath.Dir(path) {
		if isHidden(filepath.Base(path)) || l.omitted[path] || l.isExcluded(path) {
			return false
		}
	}
	return true
}

// sparseCheckout returns one note on all that a sparse checkout leaves out of the walked directories.
func (l *Listing) sparseCheckout(ctx context.Context) manifest.Input {
	const reason, cure = "left out by a sparse checkout", "Run git sparse-checkout disable first, or name only the directories that are checked out."
	if l.options.Checkouts == nil {
		return manifest.Input{}
	}
	var manifests []string
	for _, dir := range l.walked {
		paths, err := l.leftOutOf(ctx, dir)
		if err != nil {
			name := l.tree.ReportPath(dir)
			return notAudited(name, reason, fmt.Sprintf("the checkout of %s may be sparse, and what it leaves out is not known: %v", name, err), cure)
		}
		manifests = append(manifests, paths...)
	}
	slices.Sort(manifests)
	manifests = slices.Compact(manifests)
	if len(manifests) == 0 {
		return manifest.Input{}
	}
	first := l.tree.ReportPath(manifests[0])
	if len(manifests) == 1 {
		return notAudited(first, reason, "the checkout is sparse and lacks "+first+", so it was not audited", cure)
	}
	return notAudited(first, fmt.Sprintf("%s, with %d more", reason, len(manifests)-1),
		fmt.Sprintf("the checkout is sparse and lacks %d files of YAML or JSON, such as %s, so they were not audited", len(manifests), first), cure)
}
