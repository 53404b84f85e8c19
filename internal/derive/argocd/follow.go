package argocd

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/application"
	"github.com/manifest-audit/audit/internal/derive/argocd/appset"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/derive/flux"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
)

// The limits of one installation, beside those of derive.Run.
const (
	maxApplications = 20_000
	maxRounds       = 10
)

// Installation is one Argo CD, with the roots that were applied to its cluster.
type Installation struct {
	Name  string
	roots []*holder
	// split explains why it is apart from another, if that needs saying.
	split []manifest.Problem

	checkout *checkout
	// kept are the roots' parts that nothing replaces. Seeds start what replaces the others, and count only if it deploys them.
	kept     []rootPart
	seeds    []*manifest.Object
	followed argo.Followed
	problems []manifest.Problem
}

type rootPart struct {
	walker.Part
	root *holder
}

// A checkout holds what the installations of one repository share.
type checkout struct {
	root      string
	builder   *application.Builder
	generator *appset.Generator
	flux      *flux.Guest
}

type checkoutKey struct {
	root string
	asks bool
}

func (f *Follower) checkoutOf(dir string, asks bool) *checkout {
	root := f.Flux.Listing.RootOf(dir)
	return f.checkouts.Get(checkoutKey{root, asks}, func() *checkout {
		remotes := f.Flux.Remotes
		if !asks {
			remotes = remotes.Unrecorded()
		}
		repositories := &repository.Repositories{Tree: f.Flux.Tree.From(dir), Root: root, Remotes: remotes, Checkouts: f.Flux.Checkouts}
		return &checkout{
			root: root, flux: f.Flux.Guest(dir, remotes),
			builder: &application.Builder{Repositories: repositories}, generator: &appset.Generator{Repositories: repositories},
		}
	})
}

// follow derives all that an installation deploys. It starts again with what it learns of the clusters and of the roots
// themselves, so that the outcome is as if that had been known from the start.
func (f *Follower) follow(ctx context.Context, in *Installation, overrides []*manifest.Object, asks bool) error {
	in.checkout = f.checkoutOf(in.roots[0].dir, asks)
	in.kept, in.seeds, in.problems = nil, nil, nil
	for _, root := range in.roots {
		for _, part := range root.parts() {
			in.kept = append(in.kept, rootPart{part, root})
		}
	}
	clusters := f.clustersAmong(slices.Concat(f.Flux.Snapshots, in.ownObjects(), overrides), "")
	for round := 1; ; round++ {
		if err := f.derive(ctx, in, clusters, overrides); err != nil {
			return err
		}
		objects := slices.Clone(f.Flux.Snapshots)
		for _, o := range in.objects() {
			objects = append(objects, o)
		}
		redeployments := in.redeployments()
		next := f.clustersAmong(append(objects, overrides...), in.homeName(redeployments))
		isSettled := next.Home == clusters.Home && slices.EqualFunc(next.Known, clusters.Known, argo.Cluster.Equal)
		if round == maxRounds {
			in.problems = []manifest.Problem{unsettled(in.roots[0])}
			break
		}
		if startsAnew := in.replaceRoots(redeployments, next.Home); isSettled && !startsAnew {
			break
		}
		clusters = next
	}
	if asks {
		in.followed.AskFor(f.Flux.Remotes)
	}
	return nil
}

func (f *Follower) derive(ctx context.Context, in *Installation, clusters *argo.Clusters, overrides []*manifest.Object) error {
	own := in.ownObjects()
	inputs := slices.Concat(own, overrides)
	isFluxDump := flux.IsDumpAmong(inputs)
	fragments := map[*manifest.Object]bool{}
	for _, o := range inputs {
		if argo.IsOwner(o) && isFragment(o) {
			fragments[o] = true
		}
	}
	snapshots := func(cluster string) []*manifest.Object {
		if clusters.Only != nil && cluster == clusters.Only.Name {
			return slices.Concat(f.Flux.Snapshots, overrides)
		}
		return f.Snapshots
	}
	start := derive.Start{
		Objects: slices.Concat(f.Flux.Snapshots, in.seeds, own), Overrides: overrides, Snapshots: snapshots,
		Namespace: f.Flux.Namespace, MaxFollowed: maxApplications,
		Skips: func(o *manifest.Object) bool { return fragments[o] || isFluxDump(o) || argo.IsOwner(o) && isDump(o) },
	}
	derivers := []derive.Deriver{
		appset.Deriver{Generator: in.checkout.generator, Clusters: clusters},
		application.Deriver{Builder: in.checkout.builder, Clusters: clusters},
	}
	outcome, err := derive.Run(ctx, append(derivers, in.checkout.flux.Derivers...), start)
	in.followed = argo.Followed{Outcome: outcome, Clusters: clusters, Snapshots: snapshots}
	return err
}

func (in *Installation) ownObjects() []*manifest.Object {
	var objects []*manifest.Object
	for _, part := range in.kept {
		objects = append(objects, part.Input.Objects...)
	}
	return objects
}

// objects yields every copy of every object, with its cluster.
func (in *Installation) objects() iter.Seq2[string, *manifest.Object] {
	return func(yield func(string, *manifest.Object) bool) {
		for _, o := range in.ownObjects() {
			if !yield("", o) {
				return
			}
		}
		for _, result := range in.followed.Results {
			for _, o := range result.Objects {
				if !yield(in.clusterOf(result.Destination), o) {
					return
				}
			}
		}
	}
}

// clusterOf returns "" for home, which the Argo CD of another cluster can only name.
func (in *Installation) clusterOf(destination string) string {
	if destination == in.followed.Clusters.Home {
		return ""
	}
	return destination
}

// destinations returns home, and then the other clusters by name.
func (in *Installation) destinations() []string {
	names := []string{""}
	for _, result := range in.followed.Results {
		names = append(names, in.clusterOf(result.Destination))
		for _, gap := range result.FarGaps {
			if gap.Clusters == nil && gap.Pattern == nil {
				names = append(names, in.clusterOf(gap.Cluster))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func unsettled(root *holder) manifest.Problem {
	return manifest.Problem{
		Rule: manifest.RuleBuildFailed, Subject: root.name, Location: root.place(), Lost: true,
		Message: fmt.Sprintf("the clusters of %q are still changing after %d rounds", root.name, maxRounds),
		Help:    "Look for an ApplicationSet that deploys a new cluster Secret for each cluster that it finds.",
	}
}
