package placement

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Group is the proof that some workloads do not fit together, although each may alone.
type Group struct {
	Resource string `json:"resource"`
	// Size is zero if the requests add up to more than the nodes have free; Used and Limit are then those two. Otherwise
	// more pods request Size or above than the nodes hold, and Used and Limit count pods.
	Size  resource.Quantity `json:"size"`
	Used  resource.Quantity `json:"used"`
	Limit resource.Quantity `json:"limit"`
	// Members has the one that requests most first.
	Members []Member `json:"members"`
	Nodes   int      `json:"nodes"`
	// Node names the first of them.
	Node    string   `json:"node"`
	Pools   []string `json:"pools"`
	Foreign []Holder `json:"foreign"`
	Growth  *Growth  `json:"growth,omitempty"`
}

// Member is one workload of a group.
type Member struct {
	Workload int               `json:"workload"`
	Name     string            `json:"name"`
	Pods     int64             `json:"pods"`
	Request  resource.Quantity `json:"request"`
	Share    resource.Quantity `json:"share"`
}

// Groups returns the groups among these steady workloads.
func (s *Scene) Groups(ids []int) ([]Group, error) {
	demands, err := s.steadyDemands(ids)
	var groups []Group
	for _, o := range s.overloads(demands, s.whole()) {
		groups = append(groups, s.withGrowth(o))
	}
	return groups, err
}

func (s *Scene) steadyDemands(ids []int) ([]demand, error) {
	pods, err := s.podsOf(ids, Steady)
	demands := make([]demand, len(pods))
	for i, p := range pods {
		demands[i] = demand{p, p.Pods}
	}
	return demands, err
}

// arena is a set of nodes, with the demands that can go nowhere else.
type arena struct {
	view       view
	nodes      nodeSet
	candidates []demand
}

// arenas returns one for each distinct set of eligible nodes, smallest first, and last one for their union.
func (s *Scene) arenas(demands []demand, v view) []arena {
	var distinct []*arena
	byReach, byNodes := map[*reach]*arena{}, map[string]*arena{}
	for _, d := range demands {
		r := s.rulesOf(d.pod).reach
		if byReach[r] == nil {
			nodes := r.eligible.and(v.nodes)
			key := nodes.key()
			if byNodes[key] == nil {
				byNodes[key] = &arena{view: v, nodes: nodes}
				distinct = append(distinct, byNodes[key])
			}
			byReach[r] = byNodes[key]
		}
		byReach[r].candidates = append(byReach[r].candidates, d)
	}
	slices.SortStableFunc(distinct, func(a, b *arena) int { return a.nodes.size() - b.nodes.size() })
	union, byFirstNode := s.none(), map[int][]*arena{}
	for _, a := range distinct {
		union.addAll(a.nodes)
		byFirstNode[a.nodes.next(0)] = append(byFirstNode[a.nodes.next(0)], a)
	}
	if len(distinct) > 0 && byNodes[union.key()] == nil {
		distinct = append(distinct, &arena{view: v, nodes: union})
	}
	arenas := make([]arena, len(distinct))
	for i, outer := range distinct {
		arenas[i] = arena{view: v, nodes: outer.nodes}
		for node := range outer.nodes.all() {
			for _, inner := range byFirstNode[node] {
				if inner.nodes.within(outer.nodes) {
					arenas[i].candidates = append(arenas[i].candidates, inner.candidates...)
				}
			}
		}
	}
	return arenas
}

// ledger is the supply of one resource in an arena, and the demand for it.
type ledger struct {
	// nodes counts the nodes by what they have free, and pods the pods by what they request.
	nodes, pods  map[int64]int64
	supply, used int64
	sites        int64
}

func (a arena) ledger(c *column, h shelter) ledger {
	l, free := ledger{nodes: map[int64]int64{}, pods: map[int64]int64{}}, c.free(h)
	for at := range a.view.sites(a.nodes) {
		l.nodes[free[at.node]]++
		l.supply = plus(l.supply, free[at.node])
		l.sites++
	}
	for _, d := range a.candidates {
		if amount := amountOf(d.certain, c); amount > 0 {
			l.pods[amount] = plus(l.pods[amount], d.pods)
			l.used = plus(l.used, times(amount, d.pods))
		}
	}
	return l
}

// crowding is a size of which so many pods request that or above, and of which the nodes hold so many.
type crowding struct{ size, pods, hold int64 }

// crowded returns the sizes, largest first, of which the nodes hold no more than there are pods.
func (l ledger) crowded() []crowding {
	var found []crowding
	pods := int64(0)
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(l.pods))) {
		pods = plus(pods, l.pods[size])
		// No node wastes a whole pod's worth, which settles most sizes at once.
		if l.supply/size-l.sites > pods {
			continue
		}
		hold := int64(0)
		for free, nodes := range l.nodes {
			hold = plus(hold, times(free/size, nodes))
		}
		if hold <= pods {
			found = append(found, crowding{size, pods, hold})
		}
	}
	return found
}

// overload is a test that fails in an arena. Its size is zero for the sum.
type overload struct {
	arena
	*column
	shelter           shelter
	size, used, limit int64
}

func (o overload) isMember(d demand) bool { return amountOf(d.certain, o.column) >= max(1, o.size) }

func (s *Scene) overload(a arena, c *column) (overload, bool) {
	o := overload{arena: a, column: c, shelter: s.shelterFrom(a.candidates...)}
	l := a.ledger(c, o.shelter)
	if l.used > l.supply {
		o.used, o.limit = l.used, l.supply
		return o, true
	}
	for _, each := range l.crowded() {
		if each.pods > each.hold {
			o.size, o.used, o.limit = each.size, each.pods, each.hold
			return o, true
		}
	}
	return o, false
}

// overloads runs every test. The members of one that fails are left out of the rest.
func (s *Scene) overloads(demands []demand, v view) []overload {
	var found []overload
	contended := make([]bool, len(s.pods))
	isContended := func(d demand) bool { return contended[d.order] }
	for _, a := range s.arenas(demands, v) {
		a.candidates = slices.DeleteFunc(a.candidates, isContended)
		for _, c := range columnsOf(a.candidates) {
			for o, fails := s.overload(a, c); fails; o, fails = s.overload(a, c) {
				found = append(found, o)
				for _, d := range a.candidates {
					contended[d.order] = o.isMember(d)
				}
				a.candidates = slices.DeleteFunc(slices.Clone(a.candidates), isContended)
			}
		}
	}
	return found
}

// members returns them with the one that requests most first.
func (o overload) members() []demand {
	members := slices.DeleteFunc(slices.Clone(o.candidates), func(d demand) bool { return !o.isMember(d) })
	total := func(d demand) int64 { return times(amountOf(d.certain, o.column), d.pods) }
	slices.SortFunc(members, func(a, b demand) int { return cmp.Or(cmp.Compare(total(b), total(a)), a.order-b.order) })
	return members
}

// leastPending returns how few pods can make up the excess: those that request most.
func (o overload) leastPending() int64 {
	excess := o.used - o.limit
	if o.size > 0 {
		return excess
	}
	request := func(d demand) int64 { return amountOf(d.certain, o.column) }
	members := o.members()
	slices.SortFunc(members, func(a, b demand) int { return cmp.Compare(request(b), request(a)) })
	pending := int64(0)
	for _, d := range members {
		if needed := (excess-1)/request(d) + 1; needed <= d.pods {
			return pending + needed
		}
		pending += d.pods
		excess -= request(d) * d.pods
	}
	return pending
}

func (s *Scene) group(o overload) Group {
	// What Used, Limit and the shares are in.
	unit := o.name
	if o.size > 0 {
		unit = "pods"
	}
	g := Group{
		Resource: string(o.name), Size: quantityOf(o.name, o.size), Used: quantityOf(unit, o.used), Limit: quantityOf(unit, o.limit),
		Nodes: o.nodes.size(), Node: s.nodes[o.nodes.next(0)].Name, Pools: s.poolsOf(o.nodes), Foreign: s.holders(o.column, o.shelter, o.nodes),
	}
	for _, d := range o.members() {
		request, share := amountOf(d.certain, o.column), d.pods
		if o.size == 0 {
			share = times(request, d.pods)
		}
		g.Members = append(g.Members, Member{d.ID, d.Name, d.pods, quantityOf(o.name, request), quantityOf(unit, share)})
	}
	return g
}

// withGrowth returns the group, with the size of a pool at which its arena would have no group at all.
func (s *Scene) withGrowth(o overload) Group {
	reached, pods := s.none(), int64(0)
	for _, d := range o.candidates {
		pods = plus(pods, d.pods)
		if o.isMember(d) {
			reached.addAll(d.rules.eligible)
		}
	}
	free := o.free(o.shelter)
	remedies := s.remedies(o.used-o.limit, func(spare int) int64 {
		if !reached.has(spare) {
			return 0
		}
		return free[spare] / max(1, o.size)
	})
	g := s.group(o)
	g.Growth = s.growth(o.view, remedies, pods, func(v view) bool { return len(s.overloads(o.candidates, v)) == 0 })
	return g
}
