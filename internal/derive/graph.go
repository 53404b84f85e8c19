package derive

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A graph holds a node for each parent that has been met. Parents may deploy each other, and themselves.
type graph struct {
	derivers []Deriver
	// stages holds the index in derivers for each type.
	stages map[string]int
	start  Start
	nodes  map[key]*node

	// active are the nodes that the start leads to today, parents first. known holds the start and what they give.
	active []*node
	known  *index
	// yielded counts the objects of the active nodes.
	yielded atomic.Int64
	// excess is the result of the first parent past a limit. Those after it are not followed.
	excess *node
}

// A key is what two objects share if they are one.
type key struct {
	cluster string
	manifest.Identity
	// only is set for an object that has no identity.
	only *manifest.Object
}

// A node is a parent with its latest result.
type node struct {
	key
	stage int
	// parent is the copy that wins. above is the node that deploys it, if any, and comes earlier among the active.
	parent *manifest.Object
	above  *node
	// isOwnCopy says that the node itself deployed parent.
	isOwnCopy bool
	position  int
	depth     int

	result Result
	// seen holds what the result was made from. It is nil while there is no result for this parent.
	seen    *Lookup
	changes int
}

func newGraph(derivers []Deriver, start Start) *graph {
	start.Namespace = cmp.Or(start.Namespace, "default")
	g := &graph{derivers: derivers, stages: map[string]int{}, start: start, nodes: map[key]*node{}}
	for stage, d := range derivers {
		for _, typ := range d.Types() {
			g.stages[typ] = stage
		}
	}
	return g
}

// arrange works out from the latest results which nodes there are, and which copy of its parent each follows.
func (g *graph) arrange() {
	g.active = nil
	g.excess = nil
	g.yielded.Store(0)
	g.known = newIndex(g.start)
	g.meet(g.start.Objects, nil)
	g.meet(g.start.Overrides, nil)
	for i := 0; i < len(g.active); i++ {
		n := g.active[i]
		g.yielded.Add(int64(len(n.result.Objects)))
		g.meet(n.result.Objects, n)
	}
	g.known.nodes = g.active
	for _, n := range g.active {
		n.adopt(g.known.winners()[n.key])
	}
}

// meet makes the parents among the objects active, unless they are.
func (g *graph) meet(objects []*manifest.Object, above *node) {
	for _, o := range objects {
		stage, isParent := g.stages[o.Type()]
		if !isParent || o.Snapshot || g.start.Skips != nil && g.start.Skips(o) {
			continue
		}
		id := g.known.keyOf(above.destination(), o)
		n := g.nodes[id]
		if n == nil {
			n = &node{key: id, stage: stage, parent: o}
			g.nodes[id] = n
		}
		if g.isActive(n) || g.excess != nil {
			continue
		}
		n.above = above
		n.position = len(g.active)
		n.depth = 1
		if above != nil {
			n.depth += above.depth
		}
		if limit := g.limitPassedBy(n); limit != "" {
			g.excess = &node{key: id, parent: o, above: above, result: tooMuch(g.known.placed(o), limit)}
			continue
		}
		g.active = append(g.active, n)
	}
}

func (g *graph) isActive(n *node) bool {
	return n.position < len(g.active) && g.active[n.position] == n
}

// destination returns the cluster that a node's objects are on. Those of no node are on the first.
func (n *node) destination() string {
	if n == nil {
		return ""
	}
	return cmp.Or(n.result.Destination, n.cluster)
}

// adopt has the node follow another copy of its parent. One that replaced itself and then fails does not get its earlier
// form back, just as in a cluster.
func (n *node) adopt(winner held) {
	if winner.owner == nil && n.isOwnCopy {
		return
	}
	if winner.Value != n.parent.Value {
		n.seen = nil
	}
	n.parent = winner.Object
	n.isOwnCopy = winner.owner == n
	if winner.owner != nil && winner.owner.position < n.position {
		n.above = winner.owner
	}
}

// stale returns the nodes of the first stage that has any to derive.
func (g *graph) stale() []*node {
	for stage := range g.derivers {
		var stale []*node
		for _, n := range g.active {
			if n.stage == stage && n.changes <= maxRounds && !n.seen.holdsIn(g.known) {
				stale = append(stale, n)
			}
		}
		if len(stale) > 0 {
			return stale
		}
	}
	return nil
}

// derive replaces a node's result.
func (g *graph) derive(ctx context.Context, n *node) error {
	parent := g.known.placed(n.parent)
	seen := &Lookup{known: g.known, cluster: n.cluster, asker: n}
	var result Result
	var err error
	if g.yielded.Load() <= maxYielded {
		result, err = g.derivers[n.stage].Derive(ctx, parent, seen)
	}
	if g.yielded.Add(int64(len(result.Objects)-len(n.result.Objects))) > maxYielded {
		result = tooMuch(parent, yieldedLimit())
		n.changes = maxRounds + 1
	} else if !slices.EqualFunc(result.Objects, n.result.Objects, haveOneValue) {
		n.changes++
		if n.changes > maxRounds {
			result = unsettled(parent, result)
		}
	}
	n.result = result
	n.seen = seen.closed()
	return err
}

func haveOneValue(a, b *manifest.Object) bool { return a.Value == b.Value }

// outcome links each object to its parent, and each parent to the one above it, so that every chain ends.
func (g *graph) outcome() Outcome {
	nodes := g.active
	if g.excess != nil {
		nodes = append(slices.Clip(nodes), g.excess)
	}
	results := make([]Result, len(nodes))
	added := map[key]bool{}
	for i, n := range nodes {
		result := n.result
		result.Cluster = n.cluster
		result.Destination = n.destination()
		result.Parent = g.known.placed(n.parent)
		result.Parent.Derivation = manifest.Derivation{}
		if n.above != nil {
			result.Parent.Derivation = manifest.Derivation{Parent: results[n.above.position].Parent, How: manifest.Deployed}
		}
		for _, o := range result.IfAbsent {
			id := g.known.keyOf(result.Destination, o)
			if _, present := g.known.winners()[id]; !present && !added[id] {
				added[id] = true
				o.IfAbsent = true
				result.Objects = append(slices.Clip(result.Objects), o)
			}
		}
		for _, o := range result.Objects {
			o.Derivation = manifest.Derivation{Parent: result.Parent, How: manifest.Deployed}
		}
		result.Problems = slices.Clone(result.Problems)
		for k := range result.Problems {
			result.Problems[k].Owner = result.Parent
		}
		results[i] = result
	}
	return Outcome{Results: results, known: g.known}
}
