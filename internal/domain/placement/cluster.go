package placement

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/manifest-audit/audit/internal/parallel/once"
)

// Cluster is a target's nodes: the real ones by name, then those that are made up for its pools, then the spares.
// It is safe for concurrent use.
type Cluster struct {
	*matcher
	// standing nodes are always there, and full has every pool at its largest. Neither has a spare.
	standing, full nodeSet
	madeUp         nodeSet
	cordoned       nodeSet
	isDeclared     bool
	pools          []*nodePool
	poolOf         []*nodePool
	// realNodes has the index of each Node by its name.
	realNodes map[string]int
	// unusable are the Nodes that do not say what they can hold.
	unusable   []*corev1.Node
	topologies once.Map[string, *topology]
	specs      once.Results[Template, *spec]
}

// nodePool is a declared pool, or the Nodes that are filed under one name.
type nodePool struct {
	name string
	// declared is nil for a pool that only the labels of Nodes show.
	declared *Pool
	nodes    []int
	zones    []string
	// spares has for each zone one node that the pool does not have. It stands for those that the pool would grow by.
	spares []int
}

// NewCluster takes the Nodes, sorted by name, and the declared pools.
func NewCluster(given []*corev1.Node, pools []Pool) *Cluster {
	c := &Cluster{matcher: &matcher{}, isDeclared: len(pools) > 0, realNodes: map[string]int{}}
	for i := range pools {
		c.pools = append(c.pools, &nodePool{name: pools[i].Name, declared: &pools[i], zones: pools[i].Zones})
	}
	var standing, madeUp, cordoned []int
	for _, n := range given {
		if len(n.Status.Allocatable) == 0 {
			c.unusable = append(c.unusable, n)
			continue
		}
		if n.Spec.Unschedulable {
			cordoned = append(cordoned, len(c.nodes))
		}
		c.realNodes[n.Name] = len(c.nodes)
		standing = append(standing, len(c.nodes))
		c.join(c.poolFor(n), n)
	}
	for _, pool := range c.pools[:len(pools)] {
		for _, node := range c.topUp(pool) {
			madeUp = append(madeUp, node)
			if node <= pool.lastStanding() {
				standing = append(standing, node)
			}
		}
	}
	for _, pool := range c.pools {
		c.addSpares(pool)
	}
	c.matcher = newMatcher(c.nodes)
	c.standing, c.madeUp, c.cordoned = c.setOf(standing), c.setOf(madeUp), c.setOf(cordoned)
	c.full = c.setOf(slices.Concat(standing, madeUp))
	return c
}

// lastStanding returns the index of the node that brings a declared pool to its minimum, or -1.
func (p *nodePool) lastStanding() int {
	if p.declared.Min == 0 {
		return -1
	}
	return p.nodes[p.declared.Min-1]
}

func (c *Cluster) setOf(nodes []int) nodeSet {
	set := c.none()
	for _, node := range nodes {
		set.add(node)
	}
	return set
}

func (c *Cluster) join(pool *nodePool, n *corev1.Node) {
	pool.nodes = append(pool.nodes, len(c.nodes))
	c.nodes, c.poolOf = append(c.nodes, n), append(c.poolOf, pool)
}

// poolFor returns the first declared pool whose labels a Node has, or else the one that its cloud's label names.
func (c *Cluster) poolFor(n *corev1.Node) *nodePool {
	for _, pool := range c.pools {
		if d := pool.declared; d != nil && len(d.Labels) > 0 && labels.SelectorFromValidatedSet(d.Labels).Matches(labels.Set(n.Labels)) {
			return pool
		}
	}
	name := cmp.Or(n.Labels["karpenter.sh/nodepool"], n.Labels["eks.amazonaws.com/nodegroup"], n.Labels["cloud.google.com/gke-nodepool"],
		n.Labels["kubernetes.azure.com/agentpool"], n.Labels[corev1.LabelInstanceTypeStable], "nodes")
	i := slices.IndexFunc(c.pools, func(pool *nodePool) bool { return pool.declared == nil && pool.name == name })
	if i < 0 {
		i, c.pools = len(c.pools), append(c.pools, &nodePool{name: name})
	}
	pool := c.pools[i]
	if zone, found := n.Labels[corev1.LabelTopologyZone]; found && !slices.Contains(pool.zones, zone) {
		pool.zones = append(pool.zones, zone)
	}
	return pool
}

// topUp makes up the nodes that a declared pool lacks of its maximum.
func (c *Cluster) topUp(pool *nodePool) []int {
	present, model, nextZone := len(pool.nodes), pool.declared.node(), c.zoneDealer(pool)
	for number := 0; len(pool.nodes) < pool.declared.Max; number++ {
		name := pool.name + "-" + strconv.Itoa(number)
		if _, isTaken := c.realNodes[name]; !isTaken {
			c.join(pool, pool.nodeLike(model, name, nextZone()))
		}
	}
	return pool.nodes[present:]
}

// zoneDealer returns a function that gives the zone of each further node: the first that has the fewest so far.
func (c *Cluster) zoneDealer(pool *nodePool) func() int {
	counts := make([]int, max(1, len(pool.zones)))
	for _, node := range pool.nodes {
		if zone := slices.Index(pool.zones, c.nodes[node].Labels[corev1.LabelTopologyZone]); zone >= 0 {
			counts[zone]++
		}
	}
	return func() int {
		zone := slices.Index(counts, slices.Min(counts))
		counts[zone]++
		return zone
	}
}

func (p *Pool) node() *corev1.Node {
	n := &corev1.Node{Spec: corev1.NodeSpec{Taints: p.Taints}, Status: corev1.NodeStatus{Allocatable: p.Allocatable}}
	n.Labels = map[string]string{corev1.LabelOSStable: "linux"}
	maps.Copy(n.Labels, p.Labels)
	return n
}

func (p *nodePool) nodeLike(model *corev1.Node, name string, zone int) *corev1.Node {
	n := &corev1.Node{Spec: corev1.NodeSpec{Taints: model.Spec.Taints}, Status: corev1.NodeStatus{Allocatable: model.Status.Allocatable}}
	n.Name = name
	n.Labels = labels.Merge(model.Labels, labels.Set{corev1.LabelHostname: name})
	if len(p.zones) > 0 {
		n.Labels[corev1.LabelTopologyZone] = p.zones[zone]
	}
	return n
}

// addSpares gives a pool its spares, unless it cannot grow: beside declared pools no other node will come.
func (c *Cluster) addSpares(pool *nodePool) {
	var model *corev1.Node
	switch {
	case pool.declared != nil:
		model = pool.declared.node()
	case c.isDeclared:
		return
	default:
		model = c.nodes[c.largest(c.leastTainted(pool.nodes))]
	}
	for zone := range max(1, len(pool.zones)) {
		pool.spares = append(pool.spares, len(c.nodes))
		// No Node can have this name.
		name := "+" + strconv.Itoa(len(c.nodes))
		c.nodes, c.poolOf = append(c.nodes, pool.nodeLike(model, name, zone)), append(c.poolOf, pool)
	}
}

// leastTainted leaves out such nodes as those of the control plane, where they are filed with the workers.
func (c *Cluster) leastTainted(nodes []int) []int {
	taints := func(node int) int { return len(c.nodes[node].Spec.Taints) }
	fewest := taints(slices.MinFunc(nodes, func(a, b int) int { return taints(a) - taints(b) }))
	return slices.DeleteFunc(slices.Clone(nodes), func(node int) bool { return taints(node) > fewest })
}

// largest returns the first of the nodes with the most cpu, and then the most memory. There must be one.
func (c *Cluster) largest(nodes []int) int {
	return slices.MaxFunc(nodes, func(a, b int) int {
		x, y := c.nodes[a], c.nodes[b]
		return cmp.Or(
			cmp.Compare(allocatable(x, corev1.ResourceCPU), allocatable(y, corev1.ResourceCPU)),
			cmp.Compare(allocatable(x, corev1.ResourceMemory), allocatable(y, corev1.ResourceMemory)),
		)
	})
}

// poolsOf returns the names of the pools that have one of the nodes, sorted.
func (c *Cluster) poolsOf(nodes nodeSet) []string {
	var names []string
	for _, pool := range c.pools {
		if slices.ContainsFunc(pool.nodes, nodes.has) {
			names = append(names, pool.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Size returns how many nodes the cluster has with every pool at its largest.
func (c *Cluster) Size() int { return c.full.size() }

// RealNodes returns how many of them are Nodes.
func (c *Cluster) RealNodes() int { return len(c.realNodes) }

// HasNode reports whether a usable Node has that name.
func (c *Cluster) HasNode(name string) bool {
	_, found := c.realNodes[name]
	return found
}

// topology is the domains into which one label divides the nodes.
type topology struct {
	key string
	// nodes have the label, and domain gives each of them the index of its value. The others have -1.
	nodes   nodeSet
	domain  []int
	members [][]int
	byValue map[string]int
}

func (c *Cluster) topology(key string) *topology {
	return c.topologies.Get(key, func() *topology {
		t := &topology{key: key, nodes: c.none(), domain: make([]int, len(c.nodes)), byValue: map[string]int{}}
		for i, n := range c.nodes {
			value, found := n.Labels[key]
			if !found {
				t.domain[i] = -1
				continue
			}
			if _, seen := t.byValue[value]; !seen {
				t.byValue[value] = len(t.members)
				t.members = append(t.members, nil)
			}
			t.nodes.add(i)
			t.domain[i] = t.byValue[value]
			t.members[t.domain[i]] = append(t.members[t.domain[i]], i)
		}
		return t
	})
}
