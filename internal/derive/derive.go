// Package derive follows the objects that deploy other objects, until there is nothing more to follow.
package derive

import (
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A Deriver knows what the objects of some types deploy.
type Deriver interface {
	// Types are in the form of manifest.TypeOf.
	Types() []string
	// Derive is called again whenever the parent or what it looked up has changed, and its new result replaces the old
	// one. What is wrong with the parent belongs in the result: an error means that the run cannot go on. The parent has a
	// namespace, and the objects of the result must be shared with no other.
	Derive(ctx context.Context, parent *manifest.Object, seen *Lookup) (Result, error)
}

// Result is what one parent deploys.
type Result struct {
	// Input holds the objects, what is wrong as its problems, and what stays unknown as its gaps.
	manifest.Input
	// IfAbsent are added to the objects in the end, unless the cluster has one of their identity. Of several, the largest counts.
	IfAbsent []*manifest.Object
	// Relabels says that the labels of IfAbsent are put on a copy that exists, so that a snapshot's does not keep them out.
	Relabels bool
	// Destination names the cluster that it goes to, unless that is the parent's.
	Destination string
	// Reads are the real paths of the files and directories that it was made from, which are no loose manifests.
	Reads []string
	// Dirs are the real paths of the directories that the parent names in the run's repository.
	Dirs []string
	// Flags are those that the kustomize command would need for its builds.
	Flags []kustomize.Flag
	// FarGaps are gaps that need not be in the cluster of its objects.
	FarGaps []FarGap
	// NotFollowed says that some or all of what the parent deploys was left out. A result with no objects, and with a
	// problem that is Lost or a gap, need not set it.
	NotFollowed bool

	// Parent is the copy that was followed, and Cluster the one that it is on. Run sets both.
	Parent  *manifest.Object
	Cluster string
}

// FarGap is a gap in the cluster of a name or, if Clusters is set, in each that passes that test.
type FarGap struct {
	manifest.Gap
	// Cluster is as Result.Destination is.
	Cluster  string
	Clusters func(name string) bool
}

// Start is what is known of a cluster before anything is derived.
type Start struct {
	// Objects give way to a deployed copy of their identity, and Overrides replace one. Snapshots give way to any other.
	Objects, Overrides []*manifest.Object
	// Namespace is that of the objects which have none.
	Namespace string
	// Skips, if set, says which parents are not followed. Those of a snapshot never are.
	Skips func(*manifest.Object) bool
	// Snapshots, if set, returns the objects that describe another cluster. Only charts see them.
	Snapshots func(cluster string) []*manifest.Object
	// MaxFollowed replaces the limit on the parents that are followed.
	MaxFollowed int
}

// Outcome is all that follows from a Start.
type Outcome struct {
	// Results come parents first, each with its Destination filled in.
	Results []Result

	known *index
	// lookups are those that the results were made with.
	lookups []*Lookup
}

// Run derives from each of the objects that a deriver knows, and from what that gives. Each identity is followed once on a
// cluster. A deriver waits until those before it have nothing left to do, so the costly ones belong last.
func Run(ctx context.Context, derivers []Deriver, start Start) (Outcome, error) {
	g := newGraph(derivers, start)
	for {
		g.arrange()
		stale := g.probe(g.stale())
		if len(stale) == 0 || g.isFull {
			return g.outcome(), nil
		}
		if err := g.deriveEach(ctx, stale); err != nil {
			return Outcome{}, err
		}
	}
}

// Seen returns the objects that a cluster ends up with. The one that Run started from is "".
func (o Outcome) Seen(cluster string) *Lookup {
	return &Lookup{known: o.known, cluster: cluster}
}

// AskFor has `audit fetch` download the remotes that the results opened. What only an earlier round wanted is left out.
func (o Outcome) AskFor(remotes *remote.Resolver) {
	for _, seen := range o.lookups {
		seen.AskFor(remotes)
	}
}

// Reads returns those of all results.
func (o Outcome) Reads() []string {
	var reads []string
	for _, result := range o.Results {
		reads = append(reads, result.Reads...)
	}
	slices.Sort(reads)
	return slices.Compact(reads)
}
