package placement

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Loss is a node or a zone that may fail. One of the two is set.
type Loss struct {
	Node string `json:"node,omitempty"`
	// Pool is the node's.
	Pool string `json:"pool,omitempty"`
	Zone string `json:"zone,omitempty"`
}

// Losses returns the largest node of each pool, and then each zone. Both are sorted by name.
func (c *Cluster) Losses() []Loss {
	var losses []Loss
	for _, pool := range c.pools {
		if len(pool.nodes) > 0 {
			losses = append(losses, Loss{Node: c.nodes[c.largest(pool.nodes)].Name, Pool: pool.name})
		}
	}
	for _, members := range c.topology(corev1.LabelTopologyZone).members {
		if c.full.has(members[0]) {
			losses = append(losses, Loss{Zone: c.nodes[members[0]].Labels[corev1.LabelTopologyZone]})
		}
	}
	slices.SortFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Node, b.Node))
	})
	return losses
}

// Damage is the proof that the nodes which a loss leaves do not hold the pods.
type Damage struct {
	Loss Loss `json:"loss"`
	// Workload is the manifest that requests most of those that the proof is about.
	Workload int `json:"workload"`
	// One of these two is the proof. The group has only its first members.
	Shortfall *Shortfall `json:"shortfall,omitempty"`
	Group     *Group     `json:"group,omitempty"`
	// Affected counts the workloads and foreign pods of every proof, and Lost the nodes.
	Affected int `json:"affected"`
	Lost     int `json:"lost"`
	// Pods counts the pods of every proof, and Pending how many of them stay without a place at least.
	Pods    int64 `json:"pods"`
	Pending int64 `json:"pending"`
}

func (damage *Damage) affect(d demand) {
	damage.Affected++
	damage.Pods = plus(damage.Pods, d.pods)
}

// listedMembers is how many members the group of a Damage has.
const listedMembers = 5

// Damages holds steady workloads, and the foreign pods that would move, against the nodes that each loss leaves.
func (s *Scene) Damages(steady []int, losses []Loss) ([]Damage, error) {
	demands, err := s.steadyDemands(steady)
	if err != nil {
		return nil, err
	}
	var damages []Damage
	for _, loss := range losses {
		v, err := s.after(loss)
		if err != nil {
			return nil, err
		}
		if damage := s.damage(demands, v); damage != nil {
			damage.Loss, damage.Lost = loss, v.lost.and(s.full).size()
			damages = append(damages, *damage)
		}
	}
	return damages, nil
}

// damage returns nil unless some proof is about a manifest.
func (s *Scene) damage(steady []demand, v view) *Damage {
	var failed []*bound
	rest := make([]demand, 0, len(steady))
	for _, d := range slices.Concat(steady, s.displaced(v.lost)) {
		if s.isMeantToRunShort(d.pod) {
			d.pods = 1
		}
		// A workload that fits, and loses no node, passes its own bound as before.
		if d.rules.eligible.meets(v.lost) || d.Class == Foreign {
			if b := s.bound(d, v, false); b.fails() {
				failed = append(failed, b)
				continue
			}
		}
		rest = append(rest, d)
	}
	return s.worstOf(failed, s.overloads(rest, v))
}

func (s *Scene) after(loss Loss) (view, error) {
	lost := s.none()
	for i, n := range s.nodes {
		if n.Name == loss.Node || loss.Zone != "" && n.Labels[corev1.LabelTopologyZone] == loss.Zone {
			lost.add(i)
		}
	}
	if !lost.meets(s.full) {
		return view{}, fmt.Errorf("there is no node or zone %q", loss.Node+loss.Zone)
	}
	return view{nodes: s.full.without(lost), lost: lost}, nil
}

// displaced returns the foreign pods that need another node. One whose constraints cannot be judged proves nothing.
func (s *Scene) displaced(lost nodeSet) []demand {
	var demands []demand
	for _, p := range s.pods {
		if p.Class == Foreign && p.Moves && lost.has(p.spots[0].node) && s.rulesOf(p) != nil && s.undeclared(p.rules.spec) == nil {
			demands = append(demands, demand{p, 1})
		}
	}
	return demands
}

// isMeantToRunShort reports whether the pods are kept apart, so that there are fewer of them while a domain is gone.
func (s *Scene) isMeantToRunShort(p *pod) bool {
	r := s.rulesOf(p)
	return p.hasPort() || len(r.spread) > 0 || slices.ContainsFunc(r.antiAffinity, func(t term) bool { return t.selects(p) })
}

// worstOf explains the proof that is about the manifest which requests most.
func (s *Scene) worstOf(failed []*bound, overloads []overload) *Damage {
	cpu, memory := s.column(corev1.ResourceCPU), s.column(corev1.ResourceMemory)
	requests := func(d demand) []int64 {
		return []int64{times(amountOf(d.needs, cpu), d.Pods), times(amountOf(d.needs, memory), d.Pods), -int64(d.order)}
	}
	var worst demand
	var explain func(*Damage)
	consider := func(d demand, how func(*Damage)) {
		if d.IsManifest && d.Class != Foreign && (worst.pod == nil || slices.Compare(requests(d), requests(worst)) > 0) {
			worst, explain = d, how
		}
	}
	damage := &Damage{}
	for _, b := range failed {
		damage.affect(b.demand)
		damage.Pending = plus(damage.Pending, b.pods-b.most())
		consider(b.demand, func(damage *Damage) { damage.Shortfall = new(s.explain(b)) })
	}
	for _, o := range overloads {
		damage.Pending = plus(damage.Pending, o.leastPending())
		for _, d := range o.candidates {
			if o.isMember(d) {
				damage.affect(d)
				consider(d, func(damage *Damage) { damage.Group = new(s.withGrowth(o)) })
			}
		}
	}
	if worst.pod == nil {
		return nil
	}
	damage.Workload = worst.ID
	explain(damage)
	if g := damage.Group; g != nil {
		g.Members = g.Members[:min(listedMembers, len(g.Members))]
	}
	return damage
}
