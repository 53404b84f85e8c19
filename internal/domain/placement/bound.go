package placement

import (
	"maps"
	"slices"
)

// Stage is one step of the bound for a workload. Each may lower the number of pods that the nodes hold.
type Stage string

// The stages, in their order.
const (
	NoNode       Stage = "no-node"
	Capacity     Stage = "capacity"
	AntiAffinity Stage = "anti-affinity"
	Spread       Stage = "spread"
)

// demand is some pods of a workload.
type demand struct {
	*pod
	pods int64
}

// Question asks whether the nodes can hold so many pods of one workload.
type Question struct {
	Workload int   `json:"workload"`
	Pods     int64 `json:"pods"`
	// Rollout says that the pods are of two revisions.
	Rollout bool `json:"rollout"`
}

// Bounds returns a proof for each question whose answer is no.
func (s *Scene) Bounds(questions []Question) ([]Shortfall, error) {
	var proofs []Shortfall
	for _, q := range questions {
		pods, err := s.podsOf([]int{q.Workload}, Steady, Batch)
		if err != nil {
			return nil, err
		}
		if b := s.bound(demand{pods[0], q.Pods}, s.whole(), q.Rollout); b.fails() {
			proofs = append(proofs, s.explain(b))
		}
	}
	return proofs, nil
}

// bound counts the pods of one workload that the nodes hold at most. It stops once that is enough, so only the figures of
// one that fails are whole.
type bound struct {
	demand
	view    view
	rollout bool
	shelter shelter
	// free is what each node has of each of the pod's certain needs.
	free [][]int64
	// fenced are the nodes that anti-affinity with a resident closes, and fencer is the first such resident.
	fenced nodeSet
	fencer *pod
	// nodes counts the eligible ones, capacity what they hold, and open what anti-affinity leaves of that node by node.
	nodes, capacity, open int64
	apart                 []apartTally
	spreads               []spreadTally
}

// apartTally is the bound of an anti-affinity term that selects the workload's own pods.
type apartTally struct {
	*topology
	domains map[int]bool
	total   int64
}

// spreadTally is the bound of a spread constraint that selects only the workload's own pods.
type spreadTally struct {
	spread
	// rooms has what each domain holds.
	rooms map[int]int64
	// total is right once finish has run, and until then assumes that some domain stays empty.
	total int64
	// least is what the emptiest domain holds, and emptiest a node of that. It is -1 if there are too few domains.
	least    int64
	emptiest int
}

func (s *Scene) bound(d demand, v view, rollout bool) *bound {
	b := s.newBound(d, v, rollout)
	for at := range v.sites(d.rules.eligible) {
		if b.count(at); b.most() >= b.pods {
			return b
		}
	}
	for i := range b.spreads {
		b.spreads[i].finish(v, s.standing)
	}
	return b
}

func (s *Scene) newBound(d demand, v view, rollout bool) *bound {
	b := &bound{demand: d, view: v, rollout: rollout, shelter: s.shelterFrom(d)}
	for _, n := range d.certain {
		b.free = append(b.free, n.free(b.shelter))
	}
	r := s.rulesOf(d.pod)
	terms := slices.DeleteFunc(slices.Clone(r.antiAffinity), func(t term) bool { return rollout && t.byRevision })
	for _, t := range terms {
		if t.selects(d.pod) {
			b.apart = append(b.apart, apartTally{topology: t.topology, domains: map[int]bool{}})
		}
	}
	for _, c := range r.spread {
		if len(c.pods) == 1 && c.pods[0] == d.pod && (!rollout || !c.byRevision) {
			b.spreads = append(b.spreads, spreadTally{spread: c, rooms: map[int]int64{}})
		}
	}
	if len(terms)+len(d.repellers) > 0 {
		b.fenceOff(terms, fence{nodes: s.none()})
	}
	return b
}

func (b *bound) fenceOff(terms []term, f fence) {
	eachRepulsion(b.pod, terms, func(other *pod, t *topology) {
		for _, at := range other.spots {
			if b.shelter.holds(other) && b.view.nodes.has(at.node) && f.close(t, at.node) && b.fencer == nil {
				b.fencer = other
			}
		}
	})
	b.fenced = f.nodes
}

// room returns how many pods a node's resources hold, and the index of the first need that allows no more.
func (b *bound) room(node int) (room int64, limit int) {
	room = unlimited
	for i, n := range b.certain {
		if holds := b.free[i][node] / n.amount; holds < room {
			room, limit = holds, i
		}
	}
	return room, limit
}

func (b *bound) isFenced(node int) bool { return b.fenced != nil && b.fenced.has(node) }

func (b *bound) count(at site) {
	room, _ := b.room(at.node)
	b.nodes++
	b.capacity = plus(b.capacity, room)
	if b.isFenced(at.node) {
		room = 0
	}
	for _, t := range b.apart {
		if t.of(at) >= 0 {
			room = min(room, 1)
		}
	}
	b.open = plus(b.open, room)
	for i := range b.apart {
		t := &b.apart[i]
		if domain := t.of(at); domain < 0 {
			t.total = plus(t.total, room)
		} else if room > 0 && !t.domains[domain] {
			t.domains[domain] = true
			t.total = plus(t.total, 1)
		}
	}
	for i := range b.spreads {
		t := &b.spreads[i]
		domain := t.of(at)
		before := t.rooms[domain]
		t.rooms[domain] = plus(before, room)
		t.total += min(t.rooms[domain], t.maxSkew) - min(before, t.maxSkew)
	}
}

// finish finds the emptiest domain, which holds every other to maxSkew more pods than its own.
func (t *spreadTally) finish(v view, standing nodeSet) {
	t.least, t.emptiest = unlimited, -1
	for at := range v.sites(t.counting) {
		domain := t.of(at)
		room := t.rooms[domain]
		t.rooms[domain] = room
		// A node that may never come cannot hold the others back.
		stands := standing.has(at.node) || v.sparesStand && v.copies[at.node] > 0
		if stands && room < t.least {
			t.least, t.emptiest = room, at.node
		}
	}
	if len(t.rooms) < t.minDomains {
		t.least, t.emptiest = 0, -1
	}
	t.total = 0
	for room := range maps.Values(t.rooms) {
		t.total = plus(t.total, min(room, plus(t.least, t.maxSkew)))
	}
}

// afterAntiAffinity is the total of that stage.
func (b *bound) afterAntiAffinity() int64 {
	total := b.open
	for i := range b.apart {
		total = min(total, b.apart[i].total)
	}
	return total
}

func (b *bound) most() int64 {
	total := b.afterAntiAffinity()
	for i := range b.spreads {
		total = min(total, b.spreads[i].total)
	}
	return total
}

func (b *bound) fails() bool { return b.most() < b.pods }

// reason is the first stage that falls below the pods.
func (b *bound) reason() Stage {
	switch {
	case b.nodes == 0:
		return NoNode
	case b.capacity < b.pods:
		return Capacity
	case b.afterAntiAffinity() < b.pods:
		return AntiAffinity
	default:
		return Spread
	}
}
