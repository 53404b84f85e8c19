package placement

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
)

// named is how many foreign pods a proof names.
const named = 3

// Shortfall is the proof that the nodes hold fewer than Pods of one workload, with its arithmetic.
type Shortfall struct {
	Workload int   `json:"workload"`
	Pods     int64 `json:"pods"`
	Most     int64 `json:"most"`
	Reason   Stage `json:"reason"`
	// Nodes counts the eligible ones, and Capacity the pods that their resources hold.
	Nodes    int64 `json:"nodes"`
	Capacity int64 `json:"capacity"`
	// Limits are the resources that run out first on some node.
	Limits []Limit `json:"limits"`
	// Each of these three is nil unless it lowers the total.
	Fenced *Fenced `json:"fenced,omitempty"`
	Apart  *Apart  `json:"apart,omitempty"`
	Skew   *Skew   `json:"skew,omitempty"`
	// Excluded says why the other nodes are not eligible.
	Excluded []Exclusion `json:"excluded"`
	Foreign  []Holder    `json:"foreign"`
	Growth   *Growth     `json:"growth,omitempty"`
}

// Limit is what a pod requests of a resource, and the least and most that one of the nodes has free.
type Limit struct {
	Resource string            `json:"resource"`
	Request  resource.Quantity `json:"request"`
	Least    resource.Quantity `json:"least"`
	Most     resource.Quantity `json:"most"`
}

// Fenced counts the eligible nodes that anti-affinity with residents closes, and names one of those.
type Fenced struct {
	Nodes    int    `json:"nodes"`
	Resident string `json:"resident"`
}

// Apart is an anti-affinity term that allows one pod in each domain that has room.
type Apart struct {
	Key     string `json:"key"`
	Domains int    `json:"domains"`
	Most    int64  `json:"most"`
}

// Skew is a spread constraint whose emptiest domain, that of Node, holds Least pods. With fewer Domains than MinDomains
// there is no Node.
type Skew struct {
	Key        string `json:"key"`
	MaxSkew    int64  `json:"max_skew"`
	Domains    int    `json:"domains"`
	MinDomains int    `json:"min_domains"`
	Least      int64  `json:"least"`
	Node       string `json:"node"`
	Most       int64  `json:"most"`
}

// Exclusion counts the nodes that are not eligible for one reason: a "selector", a "taint" or a missing topology "key".
type Exclusion struct {
	Why string `json:"why"`
	// What is the taint or the key.
	What  string `json:"what"`
	Nodes int    `json:"nodes"`
}

// Holder is a foreign pod, with what it takes of a resource that is short.
type Holder struct {
	Workload int               `json:"workload"`
	Name     string            `json:"name"`
	Node     string            `json:"node"`
	Resource string            `json:"resource"`
	Amount   resource.Quantity `json:"amount"`
}

func (s *Scene) explain(b *bound) Shortfall {
	proof := Shortfall{
		Workload: b.ID, Pods: b.pods, Most: b.most(), Reason: b.reason(), Nodes: b.nodes, Capacity: b.capacity,
		Excluded: s.exclusions(b.rules, b.view), Growth: s.growthFor(b),
	}
	eligible := b.rules.eligible.and(b.view.nodes)
	if b.capacity < b.pods {
		for _, i := range b.limits(eligible) {
			proof.Limits = append(proof.Limits, limitOf(b.certain[i], b.free[i], eligible))
			proof.Foreign = append(proof.Foreign, s.holders(b.certain[i].column, b.shelter, eligible)...)
		}
	}
	if b.fenced != nil && b.fenced.meets(eligible) {
		proof.Fenced = &Fenced{Nodes: b.fenced.and(eligible).size(), Resident: b.fencer.Name}
	}
	total := b.capacity
	for _, t := range b.apart {
		if t.total < total {
			total, proof.Apart = t.total, &Apart{Key: t.key, Domains: len(t.domains), Most: t.total}
		}
	}
	total = b.afterAntiAffinity()
	for _, t := range b.spreads {
		if t.total < total {
			total = t.total
			proof.Skew = &Skew{Key: t.key, MaxSkew: t.maxSkew, Domains: len(t.rooms), MinDomains: t.minDomains, Least: t.least, Most: t.total}
			if t.emptiest >= 0 {
				proof.Skew.Node = s.nodes[t.emptiest].Name
			}
		}
	}
	return proof
}

// limits returns the indexes of the needs that run out first on one of the nodes.
func (b *bound) limits(nodes nodeSet) []int {
	var found []int
	for node := range nodes.all() {
		if _, limit := b.room(node); !slices.Contains(found, limit) {
			found = append(found, limit)
		}
	}
	slices.Sort(found)
	return found
}

func limitOf(n need, free []int64, nodes nodeSet) Limit {
	least, most := int64(unlimited), int64(0)
	for node := range nodes.all() {
		least, most = min(least, free[node]), max(most, free[node])
	}
	return Limit{Resource: string(n.name), Request: quantityOf(n.name, n.amount), Least: quantityOf(n.name, least), Most: quantityOf(n.name, most)}
}

// holders returns the sheltered foreign pods that take the most of a resource on the nodes.
func (s *Scene) holders(c *column, h shelter, nodes nodeSet) []Holder {
	if c.largestFirst == nil {
		c.largestFirst = slices.DeleteFunc(slices.Clone(c.residents), func(p *pod) bool { return p.Class != Foreign || amountOf(p.certain, c) == 0 })
		slices.SortStableFunc(c.largestFirst, func(a, b *pod) int { return cmp.Compare(amountOf(b.certain, c), amountOf(a.certain, c)) })
	}
	var found []Holder
	for _, p := range c.largestFirst {
		if len(found) == named {
			break
		}
		if h.holds(p) && nodes.has(p.spots[0].node) {
			found = append(found, Holder{p.ID, p.Name, p.Node, string(c.name), quantityOf(c.name, amountOf(p.certain, c))})
		}
	}
	return found
}

// exclusions gives each node that is not eligible the first reason that applies. The commonest comes first.
func (s *Scene) exclusions(r *rules, v view) []Exclusion {
	rest, counts := v.nodes.without(r.eligible), map[Exclusion]int{}
	exclude := func(why, what string, nodes nodeSet) {
		if n := rest.and(nodes).size(); n > 0 {
			counts[Exclusion{Why: why, What: what}] += n
			rest = rest.without(nodes)
		}
	}
	exclude("selector", "", rest.without(r.selected))
	for _, each := range s.taintings {
		if taint, repels := untolerated(each.taints, r.spec.rules.Tolerations, r.overlooked); repels {
			exclude("taint", taint.ToString(), each.nodes)
		}
	}
	for _, c := range r.spread {
		exclude("key", c.key, rest.without(c.nodes))
	}
	for _, t := range r.affinity {
		exclude("key", t.key, rest.without(t.nodes))
	}
	found := slices.Collect(maps.Keys(counts))
	for i := range found {
		found[i].Nodes = counts[found[i]]
	}
	slices.SortFunc(found, func(a, b Exclusion) int {
		return cmp.Or(b.Nodes-a.Nodes, cmp.Compare(a.Why, b.Why), cmp.Compare(a.What, b.What))
	})
	return found
}

// gain returns how many of the pods a spare holds.
func (b *bound) gain(spare int) int64 {
	if !b.rules.eligible.has(spare) || b.isFenced(spare) {
		return 0
	}
	room, _ := b.room(spare)
	return room
}

func (s *Scene) growthFor(b *bound) *Growth {
	return s.growth(b.view, s.remedies(b.pods-b.open, b.gain), b.pods, func(v view) bool { return !s.bound(b.demand, v, b.rollout).fails() })
}
