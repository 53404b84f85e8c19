package derive

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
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
	// load is that of the active nodes. isFull says that one more result would have passed a limit, which ends the work.
	load   load
	isFull bool
	// excess is the result of the first parent past a limit. Those after it are not followed.
	excess *node
	// probed is the deepest level at which one node has gone ahead of the others.
	probed int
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
	// standing is the last result that had objects, and lost holds those that it had before it last failed.
	standing Result
	lost     []*manifest.Object
}

func newGraph(derivers []Deriver, start Start) *graph {
	start.Namespace = cmp.Or(start.Namespace, "default")
	start.MaxFollowed = cmp.Or(start.MaxFollowed, maxFollowed)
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
	g.load = load{}
	g.known = newIndex(g.start)
	g.meet(g.start.Objects, nil)
	g.meet(g.start.Overrides, nil)
	for i := 0; i < len(g.active); i++ {
		n := g.active[i]
		g.load = g.load.plus(g.loadOf(n.result))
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
			g.excess = &node{key: id, parent: o, above: above, depth: n.depth, result: tooMuch(g.known.placed(o), limit)}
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

// A draft is what a deriver gave for a node in this round.
type draft struct {
	Result
	seen *Lookup
	// growth is what it adds to the target.
	growth load
	err    error
}

// deriveEach replaces the results of the nodes, in order, until the target is full.
func (g *graph) deriveEach(ctx context.Context, nodes []*node) error {
	drafts := make([]*draft, len(nodes))
	var mu sync.Mutex
	expected := g.load
	// grow reports whether there is still room, so that no work is done far past a limit.
	grow := func(by load) bool {
		mu.Lock()
		defer mu.Unlock()
		expected = expected.plus(by)
		return g.limitPassed(expected) == ""
	}
	parallel.For(runtime.GOMAXPROCS(0), len(nodes), func(i int) {
		if i == 0 || grow(load{}) {
			drafts[i] = g.draft(ctx, nodes[i])
			grow(drafts[i].growth)
		}
	})
	for i, n := range nodes {
		// One that was passed over is still stale in the next round.
		if drafts[i] == nil || g.isFull {
			break
		}
		if drafts[i].err != nil {
			return drafts[i].err
		}
		g.accept(n, drafts[i])
	}
	return nil
}

func (g *graph) draft(ctx context.Context, n *node) *draft {
	seen := &Lookup{known: g.known, cluster: n.cluster, asker: n}
	result, err := g.derivers[n.stage].Derive(ctx, g.known.placed(n.parent), seen)
	result.digestGaps(n.parent, seen.answers)
	return &draft{Result: result, seen: seen.closed(), growth: g.loadOf(result).minus(g.loadOf(n.result)), err: err}
}

// accept replaces a node's result.
func (g *graph) accept(n *node, d *draft) {
	result := d.Result
	g.load = g.load.plus(d.growth)
	hasFallen := len(result.Objects) == 0 && !result.IsFollowed() && len(n.result.Objects) > 0
	switch limit := g.limitPassed(g.load); {
	case limit != "":
		result = tooMuch(g.known.placed(n.parent), limit)
		g.isFull = true
	case hasFallen && slices.EqualFunc(n.result.Objects, n.lost, haveOneValue):
		result = stalled(n.standing, result)
	case !slices.EqualFunc(result.Objects, n.result.Objects, haveOneValue):
		n.changes++
		if n.changes > maxRounds {
			result = unsettled(g.known.placed(n.parent), result)
		}
	}
	if hasFallen {
		n.lost = n.result.Objects
	}
	if len(d.Objects) > 0 {
		n.standing = d.Result
	}
	n.result = result
	n.seen = d.seen
}

// stalled is the result of a parent that fails by what it deploys, such as its own source, and works again without that.
// As in a cluster, what it has deployed stays.
func stalled(last, failed Result) Result {
	last.Problems = slices.Concat(last.Problems, failed.Problems)
	last.Gaps = slices.Concat(last.Gaps, failed.Gaps)
	last.Reads = slices.Concat(last.Reads, failed.Reads)
	last.NotFollowed = true
	return last
}

func haveOneValue(a, b *manifest.Object) bool { return a.Value == b.Value }

// absent chooses an IfAbsent object for each identity that its cluster lacks. One that only names a Namespace gives way
// to one that labels it.
func (g *graph) absent(nodes []*node) map[key]*manifest.Object {
	chosen := map[key]*manifest.Object{}
	for _, n := range nodes {
		for _, o := range n.result.IfAbsent {
			id := g.known.keyOf(n.destination(), o)
			winner, present := g.known.winners()[id]
			if (!present || n.result.Relabels && winner.Snapshot) && (chosen[id] == nil || o.Value.Size() > chosen[id].Value.Size()) {
				chosen[id] = o
			}
		}
	}
	return chosen
}

// outcome links each object to its parent, and each parent to the one above it, so that every chain ends.
func (g *graph) outcome() Outcome {
	nodes := g.active
	if g.excess != nil {
		nodes = append(slices.Clip(nodes), g.excess)
	}
	results := make([]Result, len(nodes))
	absent := g.absent(nodes)
	var lookups []*Lookup
	for i, n := range nodes {
		result := n.result
		if n.seen == nil {
			result.NotFollowed = true
		} else {
			lookups = append(lookups, n.seen)
		}
		result.Cluster = n.cluster
		result.Destination = n.destination()
		result.Parent = g.known.placed(n.parent)
		result.Parent.Derivation = manifest.Derivation{}
		if n.above != nil {
			result.Parent.Derivation = manifest.Derivation{Parent: results[n.above.position].Parent, How: manifest.Deployed}
		}
		for _, o := range result.IfAbsent {
			if absent[g.known.keyOf(result.Destination, o)] == o {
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
	return Outcome{Results: results, known: g.known, lookups: lookups}
}
