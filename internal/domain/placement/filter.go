package placement

import "slices"

// filter says which nodes take the next pod of one workload, as the scheduler's default filters do.
// https://github.com/kubernetes/kubernetes/tree/v1.34.3/pkg/scheduler/framework/plugins
type filter struct {
	needs []need
	// left is what each node has left of each need.
	left [][]int64
	// open are the nodes that are not yet known to be closed.
	open nodeSet
	// fence has the domains that anti-affinity closes, and apart the keys by which the pods avoid each other.
	fence fence
	apart []*topology
	// company has for each affinity term the domains that hold a pod which all the terms select. If founding, there is no
	// such pod yet, and the first of the workload's own will be one.
	company  []companyTally
	founding bool
	skews    []*skewTally
}

type companyTally struct {
	*topology
	domains map[int]bool
}

// skewTally counts the pods that a spread constraint selects.
type skewTally struct {
	spread
	// own is 1 if it selects the workload's pods, and else 0.
	own int64
	// counts has an entry for each domain of the key, and domains lists those that the constraint sees.
	counts  []int64
	domains []int
	// least is what the emptiest domain holds, and atLeast how many hold that.
	least   int64
	atLeast int
}

func (a *attempt) newFilter(p *pod) *filter {
	r := a.rulesOf(p)
	f := &filter{needs: p.needs, open: r.allowed.and(a.nodes), fence: fence{nodes: a.none()}}
	for _, n := range p.needs {
		f.left = append(f.left, a.leftOf(n.column))
	}
	eachPossibleRepulsion(p, r.antiAffinity, func(other *pod, t *topology) {
		a.eachSpot(other, func(at spot) { f.fence.close(t, at.node) })
	})
	for _, t := range r.antiAffinity {
		if t.maySelect(p) {
			f.apart = append(f.apart, t.topology)
		}
	}
	if len(r.affinity) > 0 {
		a.findCompany(f, p)
	}
	for _, c := range r.spread {
		f.skews = append(f.skews, a.newSkewTally(c, p))
	}
	return f
}

func (a *attempt) findCompany(f *filter, p *pod) {
	terms := p.rules.affinity
	allSelect := func(other *pod) bool {
		return !slices.ContainsFunc(terms, func(t term) bool { return !t.selects(other) })
	}
	for _, t := range terms {
		f.company = append(f.company, companyTally{t.topology, map[int]bool{}})
	}
	f.founding = allSelect(p)
	for _, other := range slices.Concat(terms[0].pods, terms[0].perhaps) {
		if allSelect(other) {
			a.eachSpot(other, func(at spot) { f.addCompany(at.node) })
		} else if !slices.ContainsFunc(terms, func(t term) bool { return !t.maySelect(other) }) {
			// It cannot be counted on, and it may be there already.
			a.eachSpot(other, func(spot) { f.founding = false })
		}
	}
}

func (f *filter) addCompany(node int) {
	f.founding = false
	for _, t := range f.company {
		t.domains[t.domain[node]] = true
	}
}

func (a *attempt) newSkewTally(c spread, p *pod) *skewTally {
	t := &skewTally{spread: c, counts: make([]int64, len(c.members))}
	if c.selects(p) {
		t.own = 1
	}
	counting := c.counting.and(a.nodes)
	for domain, members := range c.members {
		if slices.ContainsFunc(members, counting.has) {
			t.domains = append(t.domains, domain)
		}
	}
	a.steps += len(c.members)
	for _, other := range c.pods {
		a.eachSpot(other, func(at spot) {
			if counting.has(at.node) {
				t.counts[c.domain[at.node]] += at.pods
			}
		})
	}
	t.findLeast()
	return t
}

func (t *skewTally) findLeast() {
	t.least, t.atLeast = unlimited, 0
	for _, domain := range t.domains {
		if t.counts[domain] < t.least {
			t.least, t.atLeast = t.counts[domain], 0
		}
		if t.counts[domain] == t.least {
			t.atLeast++
		}
	}
}

// isClosed reports whether a node will take no further pod of the workload.
func (f *filter) isClosed(node int) bool {
	for i, n := range f.needs {
		if f.left[i][node] < n.amount {
			return true
		}
	}
	for _, t := range f.company {
		if !f.founding && !t.domains[t.domain[node]] {
			return true
		}
	}
	return f.fence.nodes.has(node)
}

// isEven reports whether the spread constraints allow a pod on a node for now.
func (f *filter) isEven(node int) bool {
	for _, t := range f.skews {
		least := t.least
		if len(t.domains) < t.minDomains {
			least = 0
		}
		if t.counts[t.domain[node]]+t.own-least > t.maxSkew {
			return false
		}
	}
	return true
}

// countsOwnPods reports whether one of the pods can keep the next off its node, other than by taking room.
func (f *filter) countsOwnPods() bool {
	return len(f.apart) > 0 || slices.ContainsFunc(f.skews, func(t *skewTally) bool { return t.own > 0 })
}

func (f *filter) room(node int) int64 {
	room := int64(unlimited)
	for i, n := range f.needs {
		room = min(room, f.left[i][node]/n.amount)
	}
	return room
}

// add puts pods on a node: only one if countsOwnPods.
func (f *filter) add(node int, pods int64) {
	for i, n := range f.needs {
		f.left[i][node] = minus(f.left[i][node], times(n.amount, pods))
	}
	for _, t := range f.apart {
		f.fence.close(t, node)
	}
	if f.founding {
		f.addCompany(node)
	}
	for _, t := range f.skews {
		if t.own == 0 {
			continue
		}
		domain := t.domain[node]
		if t.counts[domain] == t.least {
			t.atLeast--
		}
		t.counts[domain]++
		if t.atLeast == 0 {
			t.findLeast()
		}
	}
}
