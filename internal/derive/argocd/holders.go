package argocd

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// A holder is what someone may have applied by hand, and has an Application or an ApplicationSet.
type holder struct {
	// name is a report path, and dir a real one.
	name, dir string
	form      form
	// own are the parts that make it a holder, and others those that are applied with them.
	own, others []walker.Part
	// alone is what comes of following nothing else.
	alone *Installation
	// read holds the files that its applications read, and built the directories that they name.
	read, built walker.PathSet
}

type form int

const (
	looseFiles form = iota
	kustomization
	rootChart
	configuredChart
	standardInput
)

func (h *holder) parts() []walker.Part { return slices.Concat(h.others, h.own) }

// holdersIn returns all holders but the root charts.
func (f *Follower) holdersIn(found *walker.Found) []*holder {
	var holders []*holder
	add := func(name, dir string, form form, own ...walker.Part) *holder {
		holders = append(holders, &holder{name: name, dir: dir, form: form, own: own})
		return holders[len(holders)-1]
	}
	listing := f.Flux.Listing
	byDir := map[string]*holder{}
	var others []walker.Part
	for _, part := range found.Parts() {
		dir := filepath.Dir(part.Path)
		switch {
		case !HoldsApplication(part):
			others = append(others, part)
		case part.IsBuild():
			add(listing.Name(part.Path), part.Path, kustomization, part)
		case !filepath.IsAbs(part.Path) || !f.Flux.Tree.From(part.Path).IsFile(part.Path):
			add(walker.StdinPath, f.Flux.Tree.RealPath("."), standardInput, part)
		case byDir[dir] == nil:
			byDir[dir] = add(listing.Name(dir), dir, looseFiles, part)
		default:
			byDir[dir].own = append(byDir[dir].own, part)
		}
	}
	for _, part := range others {
		if h := byDir[filepath.Dir(part.Path)]; h != nil && !part.IsBuild() && part.Path != walker.StdinPath {
			h.others = append(h.others, part)
		}
	}
	for _, chart := range found.ConfiguredCharts() {
		if HoldsApplication(chart) {
			add(listing.Name(chart.Path), chart.Path, configuredChart, chart)
		}
	}
	return holders
}

// isReadIn reports whether one of the holder's parts is among some files. A chart is only with the same values files.
func (h *holder) isReadIn(read walker.PathSet, part walker.Part) bool {
	if h.form != rootChart && h.form != configuredChart {
		return read.HasPart(part)
	}
	isUnread := func(path string) bool { return !read.Has(path) }
	return read.Has(filepath.Join(part.Path, helm.ChartFile)) && !slices.ContainsFunc(part.Reads, isUnread)
}

// reaches adds to the holder what one of its applications read and built.
func (h *holder) reaches(result derive.Result) {
	if h.read == nil {
		h.read, h.built = walker.PathSet{}, walker.PathSet{}
	}
	h.read.Add(result.Reads...)
	h.built.Add(result.Dirs...)
}

func objectsIn(parts []walker.Part) []*manifest.Object {
	var objects []*manifest.Object
	for _, part := range parts {
		objects = append(objects, part.Input.Objects...)
	}
	return objects
}

// byName puts a kustomization before the loose files of its directory.
func byName(a, b *holder) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(b.form, a.form))
}
