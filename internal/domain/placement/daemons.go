package placement

import (
	"slices"
)

// Daemons is what becomes of the DaemonSets.
type Daemons struct {
	Sets   []DaemonSet `json:"sets"`
	Groups []Group     `json:"groups"`
}

// DaemonSet is the result for one of them. One that is not Resident, and has no Short and no group, was not packed.
type DaemonSet struct {
	Workload int  `json:"workload"`
	Resident bool `json:"resident"`
	// Nodes has only the standing ones.
	Nodes Witness      `json:"nodes"`
	Short *DaemonShort `json:"short,omitempty"`
}

// DaemonShort is the proof that a DaemonSet's pod has no room on some of its nodes. Node is the first of those.
type DaemonShort struct {
	Nodes   int      `json:"nodes"`
	Lacking int      `json:"lacking"`
	Node    string   `json:"node"`
	Limit   Limit    `json:"limit"`
	Foreign []Holder `json:"foreign"`
}

// Daemons returns what became of the DaemonSets when the scene was made.
func (s *Scene) Daemons() Daemons { return s.daemons }

// daemon is a DaemonSet while they are placed.
type daemon struct {
	demand
	// wanted are the nodes for which its controller makes a pod, spares included, and nodes those that would take the pod.
	// They differ only by a RuntimeClass.
	wanted, nodes nodeSet
	result        DaemonSet
}

func (s *Scene) placeDaemons() Daemons {
	var all []*daemon
	for _, p := range s.pods {
		if p.Class == Daemon {
			r := s.rulesOf(p)
			d := &daemon{demand: demand{p, 1}, wanted: s.matching(&r.spec.beforeAdmission)}
			d.nodes = d.wanted.and(r.selected)
			d.result = DaemonSet{Workload: p.ID, Short: s.daemonShort(d)}
			all = append(all, d)
		}
	}
	remaining := slices.DeleteFunc(slices.Clone(all), func(d *daemon) bool { return d.result.Short != nil })
	var result Daemons
	result.Groups, remaining = s.daemonGroups(remaining)
	left := map[*column][]int64{}
	for _, d := range remaining {
		s.packDaemon(d, left)
	}
	for _, d := range all {
		result.Sets = append(result.Sets, d.result)
	}
	return result
}

func (s *Scene) daemonShort(d *daemon) *DaemonShort {
	b, nodes := s.newBound(d.demand, s.whole(), false), d.nodes.and(s.full)
	var short *DaemonShort
	for node := range nodes.all() {
		room, limit := b.room(node)
		if room > 0 {
			continue
		}
		if short == nil {
			only, n := s.setOf([]int{node}), d.certain[limit]
			short = &DaemonShort{
				Nodes: nodes.size(), Node: s.nodes[node].Name,
				Limit: limitOf(n, b.free[limit], only), Foreign: s.holders(n.column, b.shelter, only),
			}
		}
		short.Lacking++
	}
	return short
}

// daemonGroups finds the DaemonSets that together exceed a resource of some node, and returns the others too.
func (s *Scene) daemonGroups(daemons []*daemon) (groups []Group, rest []*daemon) {
	var demands []demand
	for _, d := range daemons {
		demands = append(demands, d.demand)
	}
	for _, c := range columnsOf(demands) {
		for node := range s.full.all() {
			o := overload{column: c}
			for _, d := range daemons {
				if d.nodes.has(node) {
					o.candidates = append(o.candidates, d.demand)
					o.used = plus(o.used, amountOf(d.certain, c))
				}
			}
			o.shelter = s.shelterFrom(o.candidates...)
			if o.limit = c.free(o.shelter)[node]; o.used > o.limit {
				o.nodes = s.setOf([]int{node})
				groups = append(groups, s.group(o))
				daemons = slices.DeleteFunc(daemons, func(d *daemon) bool { return d.nodes.has(node) && o.isMember(d.demand) })
			}
		}
	}
	return groups, daemons
}

// packDaemon makes it resident if each of its nodes takes its pod with no preemption.
func (s *Scene) packDaemon(d *daemon, left map[*column][]int64) {
	for _, n := range d.needs {
		if left[n.column] == nil {
			left[n.column] = n.left()
		}
	}
	// It has no terms, but a foreign pod's may select it.
	f := fence{nodes: s.none()}
	eachPossibleRepulsion(d.pod, nil, func(other *pod, t *topology) {
		for _, at := range other.spots {
			f.close(t, at.node)
		}
	})
	var spots []spot
	for node := range d.wanted.all() {
		lacks := func(n need) bool { return left[n.column][node] < n.amount }
		if d.nodes.has(node) && !f.nodes.has(node) && !slices.ContainsFunc(d.needs, lacks) {
			spots = append(spots, spot{node, 1})
		} else if s.full.has(node) {
			return
		}
	}
	for _, n := range d.needs {
		take(left[n.column], spots, n.amount)
	}
	s.settle(d.pod, spots)
	d.result.Resident = true
	d.result.Nodes = s.witness(spots, s.standing)
}
