package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// stepBudget bounds one attempt. A step is one look at a node; Kubernetes' largest cluster takes about a third of them.
const stepBudget = 100_000_000

// podSteps is what placing pods on a node costs, in steps.
const podSteps = 20

// Witness says how many pods of a workload each node holds.
type Witness map[string]int64

func (s *Scene) witness(spots []spot, among nodeSet) Witness {
	w := make(Witness, len(spots))
	for _, at := range spots {
		if among.has(at.node) {
			w[s.nodes[at.node].Name] = at.pods
		}
	}
	return w
}

// Packing is one assignment that the scheduler's filters would allow.
type Packing struct {
	Placed []Placed `json:"placed"`
	Pools  []Usage  `json:"pools"`
}

// Placed is a workload that has a place for all its pods.
type Placed struct {
	Workload int     `json:"workload"`
	Nodes    Witness `json:"nodes"`
}

// Pack looks for an assignment of these workloads. The steady ones share it, and each batch one is added to it alone.
func (s *Scene) Pack(ids []int) (Packing, error) {
	pods, err := s.podsOf(ids, Steady, Batch)
	if err != nil {
		return Packing{}, err
	}
	steady := s.inPackingOrder(slices.DeleteFunc(slices.Clone(pods), func(p *pod) bool { return p.Class != Steady }))
	best := s.bestAttempt(steady)
	packing := Packing{Pools: s.usage(best)}
	best.nodes, best.roundRobin, best.steps = s.full, false, 0
	for _, p := range pods {
		if p.Class == Batch {
			best.place(p)
		}
		if spots := best.spots[p.order]; spots != nil {
			packing.Placed = append(packing.Placed, Placed{p.ID, s.witness(spots, s.full)})
		}
		if p.Class == Batch {
			best.remove(p)
		}
	}
	return packing, nil
}

// inPackingOrder puts first those that have the fewest choices, and last those that follow other pods.
func (s *Scene) inPackingOrder(pods []*pod) []*pod {
	cpu, memory := s.column(corev1.ResourceCPU), s.column(corev1.ResourceMemory)
	keys := make(map[*pod][5]int64, len(pods))
	for _, p := range pods {
		r := s.rulesOf(p)
		isFree := int64(1)
		if len(r.antiAffinity)+len(r.spread) > 0 || p.hasPort() {
			isFree = 0
		}
		follows := int64(min(1, len(r.affinity)))
		keys[p] = [5]int64{follows, int64(r.eligible.and(s.full).size()), isFree, -amountOf(p.needs, cpu), -amountOf(p.needs, memory)}
	}
	slices.SortFunc(pods, func(a, b *pod) int {
		x, y := keys[a], keys[b]
		return cmp.Or(slices.Compare(x[:], y[:]), a.order-b.order)
	})
	return pods
}

func (p *pod) hasPort() bool {
	return slices.ContainsFunc(p.needs, func(n need) bool { return isPort(n.name) })
}

// bestAttempt returns the earliest that places the most workloads.
func (s *Scene) bestAttempt(pods []*pod) *attempt {
	clusters := []nodeSet{s.standing}
	if !s.full.within(s.standing) {
		clusters = append(clusters, s.full)
	}
	var best *attempt
	for _, nodes := range clusters {
		for _, roundRobin := range []bool{false, true} {
			a := &attempt{Scene: s, nodes: nodes, roundRobin: roundRobin, last: -1, left: map[*column][]int64{}, spots: make([][]spot, len(s.pods))}
			failed := slices.DeleteFunc(slices.Clone(pods), a.place)
			a.failed = len(slices.DeleteFunc(failed, a.place))
			if a.failed == 0 {
				return a
			}
			if best == nil || a.failed < best.failed {
				best = a
			}
		}
	}
	return best
}

// attempt places workloads beside the residents.
type attempt struct {
	*Scene
	// nodes are those that exist.
	nodes nodeSet
	// roundRobin starts each search after last, the node that took the last pod. Otherwise it starts at the first node.
	roundRobin bool
	last       int
	left       map[*column][]int64
	// spots has the places of each workload, by its order.
	spots  [][]spot
	failed int
	steps  int
}

func (a *attempt) leftOf(c *column) []int64 {
	if a.left[c] == nil {
		a.left[c] = c.left()
	}
	return a.left[c]
}

// place finds nodes for all the pods of a workload, or for none.
func (a *attempt) place(p *pod) bool {
	if a.steps > stepBudget {
		return false
	}
	f, last := a.newFilter(p), a.last
	held := map[int]int{}
	for wanted := p.Pods; wanted > 0; {
		node := a.search(f)
		if node < 0 {
			a.remove(p)
			a.last = last
			return false
		}
		pods := int64(1)
		if !a.roundRobin && !f.countsOwnPods() {
			pods = min(wanted, f.room(node))
		}
		if _, found := held[node]; !found {
			held[node] = len(a.spots[p.order])
			a.spots[p.order] = append(a.spots[p.order], spot{node: node})
		}
		a.spots[p.order][held[node]].pods += pods
		f.add(node, pods)
		a.last = node
		a.steps += podSteps
		wanted -= pods
	}
	return true
}

// remove gives back the room of a workload.
func (a *attempt) remove(p *pod) {
	for _, n := range p.needs {
		left := a.leftOf(n.column)
		for _, at := range a.spots[p.order] {
			left[at.node] = plus(left[at.node], times(n.amount, at.pods))
		}
	}
	a.spots[p.order] = nil
}

// search returns the next node that takes a pod, or -1.
func (a *attempt) search(f *filter) int {
	start := 0
	if a.roundRobin {
		start = a.last + 1
	}
	for _, span := range [][2]int{{start, len(a.Scene.nodes)}, {0, start}} {
		for node := f.open.next(span[0]); node >= 0 && node < span[1] && a.steps <= stepBudget; node = f.open.next(node + 1) {
			a.steps++
			if f.isClosed(node) {
				f.open.remove(node)
			} else if f.isEven(node) {
				return node
			}
		}
	}
	return -1
}

// eachSpot visits the places of a workload, whether it is resident or was placed.
func (a *attempt) eachSpot(p *pod, visit func(spot)) {
	a.steps++
	for _, spots := range [][]spot{p.spots, a.spots[p.order]} {
		a.steps += len(spots)
		for _, at := range spots {
			if a.nodes.has(at.node) {
				visit(at)
			}
		}
	}
}
