package walker

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Part is one thing that gives objects: a loose file, the build of a kustomization, or the render of a chart.
type Part struct {
	// Path is the file, or the directory: absolute, with links resolved.
	Path string
	// Reads holds the files that a build read, or a chart's values files, in the same form. It is nil for a loose file.
	Reads []string
	// Kustomization is the report path of a build's kustomization.
	Kustomization string
	Input         manifest.Input
	// file is the real path of a build's kustomization.
	file string
}

// Found is all that some paths hold, before it is decided how many clusters that is.
type Found struct {
	listing *Listing
	// remarks holds the problems and skips that belong to no part, and charts the note on each chart that is not rendered.
	remarks      manifest.Input
	charts       []Part
	loose, roots []Part
	// builds holds one for each root.
	builds []build
	// derived holds the configured charts.
	derived []Part
	// unread holds what the walk met and could not take as it stands.
	unread []Part
	// helmfiles holds the warning for each helmfile.
	helmfiles []Part
	// hierarchies are the top directories of Config Sync's hierarchical repositories.
	hierarchies []string
}

// Find reads the files under the paths, and builds the kustomizations. Its errors are those of Read.
func Find(ctx context.Context, paths []string, options Options) (*Found, error) {
	l, err := List(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	return l.Read(ctx)
}

// List finds the files under the paths, and reads none. Its errors are those of Read.
func List(ctx context.Context, paths []string, options Options) (*Listing, error) {
	l, err := list(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	switch {
	case len(paths) > 0 && paths[0] == StdinPath:
		l.notes.First = l.seenFiles[StdinPath].name
	case len(paths) > 0:
		l.notes.First = l.tree.ReportPath(cmp.Or(kustomize.FileIn(l.tree.From(paths[0]), paths[0]), paths[0]))
	}
	return l, nil
}

// Read reads the files, and builds the kustomizations. It may be called once.
func (l *Listing) Read(ctx context.Context) (*Found, error) {
	roots := l.claim()
	inputs, err := l.readFiles(ctx, l.files)
	if err != nil {
		return nil, err
	}
	p := &Found{listing: l, charts: l.charts, roots: make([]Part, len(roots)), builds: make([]build, len(roots))}
	for i, f := range l.files {
		// Output that was saved to a file first is traced too, if it is the only input.
		if f.path == StdinPath || l.options.SourceDir != "" && f.named && len(l.files) == 1 {
			if err := trace(ctx, &inputs[i], l.options); err != nil {
				return nil, err
			}
		}
		p.loose = append(p.loose, Part{Path: f.path, Input: inputs[i]})
	}
	errs := make([]error, len(roots))
	parallel.For(runtime.GOMAXPROCS(0), len(errs), func(i int) {
		p.roots[i] = Part{Path: roots[i].Dir, Reads: roots[i].Files(), Kustomization: l.nameOf(roots[i].File()), file: roots[i].File()}
		p.builds[i].of = roots[i]
		errs[i] = p.build(ctx, i, helm.Cluster{})
	})
	// A base that many overlays use is one file read.
	counted := map[string]bool{}
	for i, root := range p.roots {
		for _, path := range root.Reads {
			if !counted[path] {
				counted[path] = true
				p.roots[i].Input.Files++
			}
		}
	}
	p.unread = l.unreadParts(ctx, p.roots)
	p.remarks = l.notes
	p.remarks.Append(l.sparseCheckout(ctx))
	p.foldHelmfiles()
	return p, cmp.Or(cmp.Or(errs...), p.placeHierarchies(ctx))
}

// nameOf returns the report path of a file that a kustomization leads to. Outside the root, it is absolute or relative
// as the kustomizations' own paths were given.
func (l *Listing) nameOf(resolved string) string {
	given := resolved
	if !slices.ContainsFunc(l.kustomizations, func(k *file) bool { return filepath.IsAbs(k.name) }) {
		if relative, err := filepath.Rel(source.RealPath("."), resolved); err == nil {
			given = relative
		}
	}
	return l.tree.ReportPathOf(resolved, given)
}

// loadKustomizations returns all that were found, and which of them to build: those that were named, and the roots.
func (l *Listing) loadKustomizations(remotes *remote.Resolver) (all []*kustomize.Kustomization, build map[*kustomize.Kustomization]bool) {
	build = map[*kustomize.Kustomization]bool{}
	loaders := map[*source.Tree]*kustomize.Loader{}
	for _, f := range l.kustomizations {
		if loaders[f.tree] == nil {
			loaders[f.tree] = kustomize.NewLoader(f.tree, l.nameOf).WithRemotes(remotes)
		}
		k := loaders[f.tree].Load(filepath.Dir(f.path))
		if _, seen := build[k]; k != nil && !seen {
			all = append(all, k)
		}
		build[k] = build[k] || f.named
	}
	for _, k := range kustomize.Roots(all) {
		build[k] = true
	}
	return all, build
}

// claim returns the kustomizations to build, and takes the files that belong to any kustomization off the listing.
func (l *Listing) claim() []*kustomize.Kustomization {
	all, build := l.loadKustomizations(l.options.Remotes)
	all = l.passOverStandIns(all, build)
	all = l.passOverOldCharts(all)
	// reasons holds why each claimed file is skipped, which is "" if a build reads it.
	reasons, unparsed := map[string]string{}, map[string]bool{}
	var roots []*kustomize.Kustomization
	for _, k := range all {
		if unparsed[k.Dir] = k.Unparsed(); build[k] {
			roots = append(roots, k)
			l.claimCharts(k.Charts())
			for _, path := range k.Files() {
				reasons[path] = ""
			}
		}
	}
	for _, k := range all {
		if _, read := reasons[k.File()]; !read {
			// A chart elsewhere may be deployed in another way.
			l.claimCharts(slices.DeleteFunc(k.Charts(), func(chart string) bool { return !dirs.Contains(k.Dir, chart) }))
			for _, file := range k.Files() {
				if _, claimed := reasons[file]; !claimed {
					reasons[file] = "part of the Component " + l.nameOf(k.Dir) + ", which no kustomization uses"
					l.skip(l.nameOf(file), reasons[file])
				}
			}
		}
	}
	l.files = slices.DeleteFunc(l.files, func(f *file) bool {
		_, claimed := reasons[f.path]
		// What a broken kustomization would have used as a patch must not be taken for a manifest.
		if !claimed && !f.named && unparsed[filepath.Dir(f.path)] {
			l.skip(f.name, "beside a kustomization that cannot be read")
			return true
		}
		return claimed
	})
	l.others = slices.DeleteFunc(l.others, func(f *file) bool {
		_, claimed := reasons[f.path]
		return claimed || l.seenFiles[f.path] != nil
	})
	for _, f := range l.unlisted {
		if _, claimed := reasons[f.path]; !claimed && l.seenFiles[f.path] == nil {
			reasons[f.path] = "not used by the kustomization above it"
			l.skip(f.name, reasons[f.path])
		}
	}
	return roots
}

// Objects returns all that was read or built.
func (p *Found) Objects() []*manifest.Object { return p.Together().Objects }

// Add adds a configured chart, which counts as a loose file does.
func (p *Found) Add(chart Part) { p.derived = append(p.derived, chart) }

// Drop forgets the charts at these real paths, and the files at or below them that the user did not name.
func (p *Found) Drop(paths []string) {
	isAtPath := func(part Part) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return dirs.Contains(path, part.Path) })
	}
	p.charts = slices.DeleteFunc(p.charts, isAtPath)
	p.unread = slices.DeleteFunc(p.unread, isAtPath)
	p.loose = slices.DeleteFunc(p.loose, func(part Part) bool { return !p.listing.seenFiles[part.Path].named && isAtPath(part) })
}

// Together returns everything as one input. Builds come last, so that they win over a stray copy of one of their objects.
func (p *Found) Together() manifest.Input {
	all := p.unbuilt()
	for _, root := range p.roots {
		all.Append(root.Input)
	}
	return all
}

func (p *Found) unbuilt() manifest.Input {
	var all manifest.Input
	for _, part := range p.unbuiltParts() {
		all.Append(part.Input)
	}
	return all
}

func (p *Found) unbuiltParts() []Part {
	return slices.Concat([]Part{{Input: p.remarks}}, p.charts, p.unread, p.helmfiles, p.derived, p.loose)
}

// Coverage holds files by their real path, each with its report path.
type Coverage struct {
	// Read are those that objects are taken from, and Glimpsed those that are only looked at.
	Read, Glimpsed map[string]string
}

// Covered returns the files that reading the paths would open.
func Covered(ctx context.Context, paths []string, options Options) (Coverage, error) {
	l, err := list(ctx, paths, options)
	if err != nil {
		return Coverage{}, err
	}
	covered := Coverage{Read: map[string]string{}, Glimpsed: map[string]string{}}
	for _, root := range l.claim() {
		for _, path := range root.Files() {
			covered.Read[path] = l.nameOf(path)
		}
	}
	for _, f := range l.files {
		covered.Read[f.path] = f.name
	}
	for _, f := range l.others {
		covered.Glimpsed[f.path] = f.name
	}
	return covered, nil
}
