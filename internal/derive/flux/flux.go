// Package flux finds the clusters of a Flux repository, and follows each as its controllers would.
package flux

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Follower follows Flux within the paths of one run or configured target.
type Follower struct {
	Listing *walker.Listing
	Tree    *source.Tree
	// Remotes, Checkouts and Artifacts may be nil.
	Remotes   *remote.Resolver
	Checkouts *gitrev.Checkouts
	Artifacts *artifact.Cache
	// Namespace is that of the objects which have none.
	Namespace string
	// Snapshots describe every cluster, and Charts are installed on each that has an entry.
	Snapshots []*manifest.Object
	Charts    []helm.Chart
	// StartsAnother, if set, says at which parts another deployer starts. A named directory with one is left in Rest.
	StartsAnother func(walker.Part) bool

	library helm.Library
	// misdeclared holds each directory that was bootstrapped, and whose gotk-sync.yaml names a path that is not there.
	misdeclared []string
}

// Entry is where one cluster starts.
type Entry struct {
	// Dir is a real path, and Name its report path.
	Dir, Name string
	// DeclaredIn is the real path of the file that declares the entry. A guessed one has none.
	DeclaredIn string

	setting
	// seeds are followed, and count only if the cluster deploys them.
	seeds []*manifest.Object
	// walked is what a guessed entry holds and does not read by itself.
	walked  *walker.Found
	outcome derive.Outcome
}

// Repository is what the paths hold, divided into clusters.
type Repository struct {
	// Entries are in the order of their names. If there is none, Rest is all that the paths hold.
	Entries []*Entry
	// Rest is what nothing deploys.
	Rest *walker.Found
	// Context describes the one cluster, and is not deployed to it.
	Context []*manifest.Object
	// Common goes to every cluster.
	Common *walker.Found
}

// Divide reads the listing, finds the entries, and follows them. Its errors are those of walker.Read.
func (f *Follower) Divide(ctx context.Context) (*Repository, error) {
	declared, err := f.declaredEntries(ctx)
	if err != nil {
		return nil, err
	}
	r := &Repository{Entries: declared, Common: &walker.Found{}}
	if err := f.followEach(ctx, r, r.Entries); err != nil {
		return nil, err
	}
	f.Listing.Omit(r.reads())
	if r.Rest, err = f.Listing.Read(ctx); err != nil {
		return nil, err
	}
	guessed, err := f.guessEntries(ctx, r)
	if err != nil {
		return nil, err
	}
	r.Entries = append(r.Entries, guessed...)
	if len(r.Entries) == 0 {
		return r, nil
	}
	slices.SortStableFunc(r.Entries, func(a, b *Entry) int { return cmp.Compare(a.Name, b.Name) })
	r.Common = f.takeCommon(r)
	if len(r.Entries) == 1 {
		r.Context = r.Rest.TakeObjects(DescribesCluster)
	}
	stale := guessed
	if len(r.Common.Objects())+len(r.Context) > 0 {
		stale = r.Entries
	}
	// What a cluster turns out to read must not be among its inputs too, so each round takes some away.
	for len(stale) > 0 {
		if err := f.followEach(ctx, r, stale); err != nil {
			return nil, err
		}
		stale = r.omitReads()
	}
	for _, e := range r.Entries {
		e.outcome.AskFor(f.Remotes)
	}
	return r, nil
}

func (f *Follower) takeCommon(r *Repository) *walker.Found {
	beside := f.namedBesideEntries(r.Entries)
	for _, part := range r.Rest.Parts() {
		if f.StartsAnother != nil && f.StartsAnother(part) {
			maps.DeleteFunc(beside, func(named string, _ bool) bool {
				return walker.PathSet{named: true}.Has(part.Path) && f.Tree.From(named).IsDir(named)
			})
		}
	}
	return r.Rest.Take(beside.HasPart)
}

func (f *Follower) followEach(ctx context.Context, r *Repository, entries []*Entry) error {
	overrides := slices.Concat(r.Common.Objects(), r.Context)
	errs := make([]error, len(entries))
	// A cluster starts with one build, which keeps only one processor busy.
	parallel.For(2*runtime.GOMAXPROCS(0), len(entries), func(i int) {
		e := entries[i]
		start := derive.Start{Objects: slices.Concat(e.seeds, e.walked.Objects()), Overrides: overrides, Skips: IsDumpAmong(overrides)}
		e.outcome, errs[i] = f.follow(ctx, e.setting, start, f.Charts)
	})
	return cmp.Or(errs...)
}

// reads returns all that the clusters read.
func (r *Repository) reads() walker.PathSet {
	read := walker.PathSet{}
	for _, e := range r.Entries {
		read.Add(e.outcome.Reads()...)
	}
	return read
}

// omitReads takes what the clusters read from what was walked, and returns the entries that lose an object by it.
func (r *Repository) omitReads() []*Entry {
	read := r.reads()
	r.Rest.Take(read.HasPart)
	lostByAll := r.Common.Take(read.HasPart).Objects()
	var stale []*Entry
	for _, e := range r.Entries {
		own := walker.PathSet{}
		own.Add(e.outcome.Reads()...)
		if lost := e.walked.Take(own.HasPart).Objects(); len(lost)+len(lostByAll) > 0 {
			stale = append(stale, e)
		}
	}
	return stale
}

// namedBesideEntries returns the paths that the user gave, and that have nothing to do with any entry's directory.
func (f *Follower) namedBesideEntries(entries []*Entry) walker.PathSet {
	beside := walker.PathSet{}
	for _, path := range f.Listing.Named() {
		named := walker.PathSet{path: true}
		isNear := func(e *Entry) bool { return named.Has(e.Dir) || e.DeclaredIn != path && named.Has(e.DeclaredIn) }
		if !slices.ContainsFunc(entries, isNear) {
			beside.Add(path)
		}
	}
	return beside
}

// DescribesCluster reports whether an object is one that people keep beside their manifests for an audit to read.
func DescribesCluster(o *manifest.Object) bool {
	isKindless := o.Kindless == manifest.KubectlVersion || o.Kindless == manifest.Measurements
	return isKindless || manifest.IsAICR(o.Group()) || o.Group() == "audit.k8s.local"
}
