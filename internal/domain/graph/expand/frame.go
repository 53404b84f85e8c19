package expand

import (
	"cmp"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/manifest"
)

// frame is the expansion of one instance or Graph.
type frame struct {
	*tree
	owner      owner
	definition *compile.Definition
	schema     cel.Value
	outcomes   map[*compile.Node]*outcome
}

// fate is what became of a node. Among a node's hard dependencies, the greatest decides.
type fate int

const (
	included fate = iota
	// undecided is a node whose includeWhen or forEach is pending.
	undecided
	failed
	excluded
)

type outcome struct {
	fate  fate
	value cel.Value
	// settled says that the node is a def whose value nothing in a cluster could change.
	settled bool
	// remedy names the input that would settle what is pending in the node.
	remedy string
	// partial says that whether the node exists depends on a selection of which the cluster may hold more.
	partial bool
}

func (f *frame) place(spot manifest.Spot) graph.Place {
	return graph.Place{Object: f.definition.Object, Spot: spot}
}

// namespace is the one that an object takes if it names none.
func (f *frame) namespace() string { return cmp.Or(f.owner.Namespace, "default") }

func (f *frame) run(scope *compile.Scope) {
	if f.outcomes == nil {
		f.outcomes = make(map[*compile.Node]*outcome, len(scope.Nodes))
	}
	for _, n := range scope.Steady {
		if f.overspent(f.place(graph.At(n.Path, "id"))) {
			return
		}
		e := &evaluation{frame: f, node: n}
		f.outcomes[n] = e.decide()
	}
}

// solveTimers finds the instants of the time gates whose operands are known.
func (f *frame) solveTimers() {
	f.instants = map[spotKey]string{}
	for _, n := range f.definition.Nodes {
		for _, timer := range n.Timers {
			if f.Marks = 0; f.Spent > MaxRootCost {
				return
			}
			value, err := f.Eval(timer.Instant, &evaluation{frame: f, node: n})
			if err != nil {
				continue
			}
			if instant, err := f.Pack(value); err == nil && !instant.HoldsPending() && f.Marks&cel.Secret == 0 {
				f.instants[keyOf(f.place(timer.Spot))] = instant.Text()
			}
		}
	}
}
