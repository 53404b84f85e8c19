// Package argocd finds the installations of Argo CD in a repository, and follows each to its clusters.
package argocd

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/flux"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker"
)

// Follower follows Argo CD within the paths of one run or configured target.
type Follower struct {
	// Flux has the paths, and follows its own objects among those that an application deploys. Its Snapshots describe home.
	Flux *flux.Follower
	// Snapshots describe every other cluster.
	Snapshots []*manifest.Object
	// Only, if set, is the one cluster to audit. Flux's Snapshots describe it, and a Secret may supply the rest.
	Only *Destination
	// Common, if set, is what every cluster of Flux gets. Each home then gets that, and no other named path.
	Common *walker.Found
	// Fetches says that the run is to find the remotes that are needed.
	Fetches bool

	checkouts once.Map[checkoutKey, *checkout]
	// losses holds the problems of each file of applications that was asked about.
	losses once.Map[string, []manifest.Problem]
}

// Repository is what the paths hold, divided into installations.
type Repository struct {
	// Installations are in the order of their names. If there is none, nothing is taken from what was found.
	Installations []*Installation
	// Beside are the named paths that hold no application.
	Beside walker.PathSet

	follower *Follower
	// common goes to every home, and Context to the one cluster.
	common  *walker.Found
	Context []*manifest.Object
	// remarks belong to no installation.
	remarks manifest.Input
}

// Divide finds the roots among what was found, and follows them. It leaves in found what nothing deploys.
func (f *Follower) Divide(ctx context.Context, found *walker.Found) (*Repository, error) {
	r := &Repository{follower: f}
	charts, unrendered, err := f.rootCharts(ctx, found)
	if err != nil {
		return nil, err
	}
	holders := slices.Concat(f.holdersIn(found), charts)
	if len(holders) == 0 {
		for _, chart := range slices.Backward(unrendered) {
			found.ExplainChart(chart)
		}
		return r, nil
	}
	r.Beside = f.namedBeside(holders)
	if r.common = f.Common; r.common == nil {
		r.common = takeCommon(found, holders, r.Beside)
	}
	if err := r.install(ctx, holders); err != nil {
		return nil, err
	}
	r.takeRoots(found)
	read, err := r.settle(ctx, found)
	if err != nil {
		return nil, err
	}
	for _, chart := range unrendered {
		if !read.Has(chart.Path) {
			r.remarks.Append(chart.Input)
		}
	}
	r.remarks.Problems = append(r.remarks.Problems, r.unreadRoots(found)...)
	return r, nil
}

func (f *Follower) namedBeside(holders []*holder) walker.PathSet {
	beside := walker.PathSet{}
	for _, path := range f.Flux.Listing.Named() {
		named := walker.PathSet{path: true}
		isWithin := func(part walker.Part) bool { return named.Has(part.Path) }
		if !slices.ContainsFunc(holders, func(h *holder) bool { return slices.ContainsFunc(h.own, isWithin) }) {
			beside.Add(path)
		}
	}
	return beside
}

// takeCommon takes the configured charts and the named paths that hold no application.
func takeCommon(found *walker.Found, holders []*holder, beside walker.PathSet) *walker.Found {
	for _, h := range holders {
		h.others = slices.DeleteFunc(h.others, beside.HasPart)
	}
	common := found.Take(beside.HasPart)
	for _, chart := range found.TakeCharts() {
		if !HoldsApplication(chart) {
			common.Add(chart)
		}
	}
	return common
}

// takeRoots takes the roots' own files from what was found.
func (r *Repository) takeRoots(found *walker.Found) {
	taken, charts := map[string]bool{}, walker.PathSet{}
	for _, in := range r.Installations {
		for _, root := range in.roots {
			for _, part := range root.parts() {
				taken[part.Path] = true
			}
			if root.form == rootChart {
				charts.Add(root.dir)
			}
		}
	}
	found.Take(func(part walker.Part) bool { return taken[part.Path] || charts.Has(part.Path) })
}

// settle takes what the applications read from the other inputs, and returns it. It follows the installations again if
// that changes what they start from.
func (r *Repository) settle(ctx context.Context, found *walker.Found) (walker.PathSet, error) {
	isStale := r.follower.Fetches
	if r.hasOneCluster() {
		r.Context = found.TakeObjects(flux.DescribesCluster)
		isStale = isStale || len(r.Context) > 0
	}
	for {
		read := walker.PathSet{}
		for _, in := range r.Installations {
			read.Add(in.followed.Reads()...)
		}
		found.Take(read.HasPart)
		if lost := r.common.Take(read.HasPart).Objects(); len(lost) == 0 && !isStale {
			return read, nil
		}
		isStale = false
		if err := r.followEach(ctx, r.Installations, r.follower.Fetches); err != nil {
			return nil, err
		}
	}
}

func (r *Repository) hasOneCluster() bool {
	return r.follower.Only != nil || len(r.Installations) == 1 && len(r.Installations[0].destinations()) == 1
}

// overrides returns what every installation starts with, beside its roots.
func (r *Repository) overrides() []*manifest.Object {
	return slices.Concat(r.common.Objects(), r.Context)
}

// followEach follows installations. Only with asks does `audit fetch` download what they need.
func (r *Repository) followEach(ctx context.Context, installations []*Installation, asks bool) error {
	overrides := r.overrides()
	errs := make([]error, len(installations))
	// An installation starts with few builds, which leave processors idle.
	parallel.For(2*runtime.GOMAXPROCS(0), len(installations), func(i int) {
		errs[i] = r.follower.follow(ctx, installations[i], overrides, asks)
	})
	return cmp.Or(errs...)
}

// HoldsApplication reports whether a part has an object that someone could have applied to start Argo CD on.
func HoldsApplication(part walker.Part) bool {
	return slices.ContainsFunc(part.Input.Objects, func(o *manifest.Object) bool { return argo.IsOwner(o) && !isDump(o) && !isFragment(o) })
}

// isDump reports whether an Application or ApplicationSet was exported from a cluster, which shows what it made.
func isDump(o *manifest.Object) bool {
	status := o.Value.Get("status")
	return status.Get("sync").IsSet() || status.Get("conditions").Len() > 0 || o.Value.Get("metadata", "ownerReferences").Len() > 0
}

// isFragment reports whether an Application or ApplicationSet lacks what only a patch would leave out.
func isFragment(o *manifest.Object) bool {
	spec := manifest.FieldOf(o, "spec")
	if o.Type() == argo.ApplicationSet {
		return !spec.Get("generators").IsSet() || !spec.Get("template").IsSet()
	}
	return !spec.Get("destination").IsSet() || len(argo.Sources(spec)) == 0
}
