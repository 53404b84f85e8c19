// Package expand works out the objects that kro instances and Graphs create in their steady state, and tells the
// values that only a live cluster knows from the mistakes.
package expand

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// The limits of expansion. A root is an instance or Graph among the inputs, with all that it creates in turn. Cost is
// in the units of expr.MaxCost, and includes the size of what is rendered.
const (
	// MaxItems is the controller's own limit on one forEach.
	MaxItems = 1000
	// MaxRootObjects and MaxRootCost bound one root.
	MaxRootObjects = 10_000
	MaxRootCost    = 10_000_000
	// MaxObjects and MaxCost bound a target, which is allowed ObjectsPerRoot and CostPerRoot more for each root.
	MaxObjects     = 20_000
	MaxCost        = 20_000_000
	ObjectsPerRoot = 50
	CostPerRoot    = 10_000
)

// maxWorkers bounds the memory of runaway roots, each of which may use tens of megabytes before it is stopped.
const maxWorkers = 4

// Result is all that is known about a target's graphs. Every place in it is in an object of the inventory.
type Result struct {
	// Objects are what the instances and Graphs create, each after its creator.
	Objects  []*manifest.Object
	Problems []Problem
	Gaps     []Gap
	Rows     []Row
}

// Problem is a mistake in a definition or an instance, or a note about one.
type Problem struct {
	graph.Problem
	// Always says that the user's own instance ran into it, so that it matters even in a snapshot's definition.
	Always bool
}

// Reason sorts gaps. The values appear in the report.
type Reason string

// The reasons for a gap.
const (
	// Failure is an invalid definition or instance, a node that failed, or a limit.
	Failure Reason = "failed-expansion"
	// Waiting is a value that only a live cluster knows.
	Waiting Reason = "pending-value"
	// Selection is a selector, for which the cluster may hold more than the inputs do.
	Selection Reason = "partial-selection"
	// Patched is a patch that changes what an object reserves or allows. It is checked, and not applied.
	Patched Reason = "unapplied-patch"
	// NoDefinition is an instance or Graph of a version that nothing declares, or whose definition a template creates.
	NoDefinition Reason = "missing-definition"
)

// Gap is a reason why a namespace may hold more than was counted.
type Gap struct {
	// Namespace is empty if it could be any.
	Namespace string
	Reason    Reason
	Message   string
	graph.Place
	// Reported says that an error finding gives the cause.
	Reported bool
	// Root is the instance or Graph among the inputs.
	Root *manifest.Object
	// Group and Kind are set if the gap is in objects of one ordinary kind, which may cost nothing that is limited.
	Group, Kind string
}

// Row is a definition's row of the report.
type Row struct {
	finding.Graph
	Object *manifest.Object
}

// IsNeeded reports whether the inventory holds a definition.
func IsNeeded(inv *inventory.Inventory) bool {
	return slices.ContainsFunc(graph.Types(), func(typ string) bool { return len(inv.OfType(typ)) > 0 })
}

// expander is what the roots of one target share.
type expander struct {
	*compile.Compiler
	inventory   *inventory.Inventory
	graphs      map[*manifest.Object]*compile.Definition
	candidates  once.Map[manifest.Identity, []*manifest.Object]
	locations   once.Map[spotKey, manifest.Location]
	sidecarSets bool
}

// Run compiles the inventory's definitions, and expands its instances and Graphs. The result does not depend on the
// number of workers. If the context ends, it is partial.
func Run(ctx context.Context, inv *inventory.Inventory, workers int) *Result {
	x := &expander{
		Compiler: compile.New(inv), inventory: inv, graphs: map[*manifest.Object]*compile.Definition{},
		sidecarSets: len(inv.OfType("apps.kruise.io/SidecarSet")) > 0,
	}
	for _, d := range x.Definitions {
		if !d.Dialect.HasSchema {
			x.graphs[d.Object] = d
		}
	}
	var roots []*manifest.Object
	for _, o := range inv.Objects() {
		if (x.graphs[o] != nil || x.DefinitionOf(o.APIVersion, o.Kind) != nil) && inventory.Applied(o) {
			roots = append(roots, o)
		}
	}
	slices.SortStableFunc(roots, compareRoots)
	return x.merge(x.expandAll(ctx, roots, min(workers, maxWorkers)))
}

// compareRoots makes the outcome independent of input order. Manifests come before a snapshot's objects.
func compareRoots(a, b *manifest.Object) int {
	if a.Snapshot != b.Snapshot {
		if a.Snapshot {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.APIVersion, b.APIVersion))
}

// expandAll expands the roots until the target's limits are passed. Workers only guess where that is; it is decided
// afterwards, in order.
func (x *expander) expandAll(ctx context.Context, roots []*manifest.Object, workers int) []*tree {
	mostObjects, mostCost := int64(MaxObjects+ObjectsPerRoot*len(roots)), int64(MaxCost+CostPerRoot*len(roots))
	var objects, cost atomic.Int64
	within := func() bool { return objects.Load() <= mostObjects && cost.Load() <= mostCost && ctx.Err() == nil }
	trees := make([]*tree, len(roots))
	step := func(i int) {
		if trees[i] == nil {
			trees[i] = x.grow(roots[i])
		}
		objects.Add(int64(trees[i].made))
		cost.Add(trees[i].Spent)
	}
	parallel.For(workers, len(roots), func(i int) {
		if within() {
			step(i)
		}
	})
	objects.Store(0)
	cost.Store(0)
	reported := false
	for i, root := range roots {
		if within() {
			step(i)
			continue
		}
		trees[i] = &tree{expander: x, root: root}
		trees[i].gap(Gap{Namespace: root.Namespace, Reason: Failure, Message: root.Label() + " was not expanded", Place: placeIn(root, "kind")})
		if !reported {
			reported = true
			trees[i].report(graph.EvaluationFailed, placeIn(root, "kind"),
				"%s and the %d instances and Graphs after it were not expanded: those before it passed the target's limit of %d objects or %d steps",
				root.Label(), len(roots)-i-1, mostObjects, mostCost)
		}
	}
	return trees
}

func placeIn(o *manifest.Object, path ...any) graph.Place {
	return graph.Place{Object: o, Spot: manifest.Spot{Path: path}}
}
