// Package derive follows the objects that deploy other objects, until there is nothing more to follow.
package derive

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
)

// A Deriver knows what the objects of some types deploy.
type Deriver interface {
	// Types are in the form of manifest.TypeOf.
	Types() []string
	// Derive is called again whenever what it looked up has changed, and its new result replaces the old one. What is
	// wrong with the parent belongs in the result: an error means that the run cannot go on.
	Derive(ctx context.Context, parent *manifest.Object, seen Lookup) (Result, error)
}

// Lookup returns the objects of a type that are known so far in the parent's cluster, apart from the parent's own.
// Their namespaces are as written.
type Lookup func(typ string) []*manifest.Object

// Result is what one parent deploys.
type Result struct {
	// Input holds the objects, what is wrong as its problems, and what stays unknown as its gaps.
	manifest.Input
	// Destination names the cluster that it goes to, unless that is the parent's.
	Destination string
	// Reads are the real paths of the files and directories that it was made from, which are no loose manifests.
	Reads []string
	// NotFollowed says that some or all of what the parent deploys was left out. A result with no objects, and with a
	// problem or a gap, need not set it.
	NotFollowed bool

	parent *manifest.Object
}

// maxRounds bounds both the length of a chain of parents and the times that a result may change.
const maxRounds = 32

// A node is a parent with its latest result.
type node struct {
	parent  *manifest.Object
	deriver Deriver
	// cluster is the parent's. The one that the objects were read for is "".
	cluster string
	// above is the node that deploys the parent, if any.
	above *node

	result Result
	// asked holds the answers that the result was made from. It is nil until there is a result.
	asked map[string][]*manifest.Object
	// below holds a node for each parent in the result.
	below []*node
}

// Run derives from each of the objects that a deriver knows, and from what that gives. Results come parents first, each
// with its Destination filled in. Snapshots can be looked up, and are never followed.
func Run(ctx context.Context, derivers []Deriver, objects []*manifest.Object) ([]Result, error) {
	r := &rounds{derivers: map[string]Deriver{}, given: objects}
	for _, d := range derivers {
		for _, typ := range d.Types() {
			r.derivers[typ] = d
		}
	}
	r.roots = r.nodesFor(objects, nil)
	for round := 0; ; round++ {
		nodes := flatten(r.roots)
		known := r.index(nodes)
		stale := slices.DeleteFunc(slices.Clone(nodes), known.isCurrent)
		if len(stale) == 0 || round == maxRounds {
			return resultsOf(nodes, stale), nil
		}
		errs := make([]error, len(stale))
		parallel.For(runtime.GOMAXPROCS(0), len(stale), func(i int) { errs[i] = r.derive(ctx, stale[i], known) })
		if err := cmp.Or(errs...); err != nil {
			return nil, err
		}
	}
}

type rounds struct {
	derivers map[string]Deriver
	given    []*manifest.Object
	roots    []*node
}

func (r *rounds) nodesFor(objects []*manifest.Object, above *node) []*node {
	var nodes []*node
	for _, o := range objects {
		deriver := r.derivers[o.Type()]
		if deriver == nil || o.Snapshot {
			continue
		}
		n := &node{parent: o, deriver: deriver, above: above}
		if above != nil {
			n.cluster = above.result.Destination
		}
		if !n.repeatsAncestor() {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// repeatsAncestor reports whether a parent deploys itself, as the root of a GitOps repository usually does.
func (n *node) repeatsAncestor() bool {
	for above := n.above; above != nil; above = above.above {
		if above.cluster == n.cluster && above.parent.Identity() == n.parent.Identity() {
			return true
		}
	}
	return false
}

func flatten(nodes []*node) []*node {
	var all []*node
	for _, n := range nodes {
		all = append(all, n)
		all = append(all, flatten(n.below)...)
	}
	return all
}

// derive replaces a node's result, and with it all that was derived from the old one.
func (r *rounds) derive(ctx context.Context, n *node, known index) error {
	asked := map[string][]*manifest.Object{}
	result, err := n.deriver.Derive(ctx, n.parent, func(typ string) []*manifest.Object {
		asked[typ] = known.find(n, typ)
		return asked[typ]
	})
	result.Destination = cmp.Or(result.Destination, n.cluster)
	for _, o := range result.Objects {
		o.Derivation = manifest.Derivation{Parent: n.parent, How: manifest.Deployed}
	}
	n.result = result
	n.asked = asked
	n.below = r.nodesFor(result.Objects, n)
	return err
}

func resultsOf(nodes, unsettled []*node) []Result {
	results := make([]Result, len(nodes))
	for i, n := range nodes {
		results[i] = n.result
		results[i].parent = n.parent
		if slices.Contains(unsettled, n) {
			results[i].NotFollowed = true
			results[i].Destination = cmp.Or(n.result.Destination, n.cluster)
			results[i].Problems = append(results[i].Problems, manifest.Problem{
				Rule: manifest.RuleBuildFailed, Subject: n.parent.Label(), Location: n.parent.Origin.Start(), Lost: true,
				Message: fmt.Sprintf("what %s deploys is still changing after %d rounds", n.parent.Label(), maxRounds),
				Help:    "Look for charts that each react to the other's CRDs, or for a chain of objects that deploy each other without end.",
			})
		}
	}
	return results
}
