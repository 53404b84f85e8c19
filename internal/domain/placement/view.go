package placement

import (
	"iter"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
)

// view is the nodes that a bound may count on.
type view struct {
	nodes nodeSet
	// lost stay out of it when a pool grows.
	lost nodeSet
	// copies says for how many nodes each spare in it stands, and sparesStand that those would be standing nodes.
	copies      map[int]int
	sparesStand bool
}

func (c *Cluster) whole() view { return view{nodes: c.full, lost: c.none()} }

// site is a node, or one of those that a spare stands for.
type site struct{ node, copy int }

// sites returns those of the view that are in the set.
func (v view) sites(set nodeSet) iter.Seq[site] {
	return func(yield func(site) bool) {
		for node := set.next(0); node >= 0; node = set.next(node + 1) {
			if !v.nodes.has(node) {
				continue
			}
			for i := range max(1, v.copies[node]) {
				if !yield(site{node, i}) {
					return
				}
			}
		}
	}
}

// of returns the domain of a site, or -1.
func (t *topology) of(at site) int {
	if t.key == corev1.LabelHostname {
		return t.domain[at.node] + at.copy*len(t.members)
	}
	return t.domain[at.node]
}

// grown returns the view with more nodes in a pool.
func (c *Cluster) grown(v view, pool *nodePool, more int) view {
	v.nodes, v.copies = slices.Clone(v.nodes), map[int]int{}
	v.sparesStand = pool.declared == nil || pool.declared.Min == pool.declared.Max
	nextZone := c.zoneDealer(pool)
	for range more {
		if spare := pool.spares[nextZone()]; !v.lost.has(spare) {
			v.nodes.add(spare)
			v.copies[spare]++
		}
	}
	return v
}

// Growth is the size of a pool at which a bound that failed would pass.
type Growth struct {
	Pool string `json:"pool"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// remedy is a pool that may help, if it grows by at least that many nodes.
type remedy struct {
	pool  *nodePool
	least int64
}

// growth tries the pools that promise to need the fewest nodes first, and returns nil if none helps. Pods is how many there
// are to place: a node for each in every zone is all that can help.
func (c *Cluster) growth(v view, remedies []remedy, pods int64, passes func(view) bool) *Growth {
	sort.SliceStable(remedies, func(i, k int) bool { return remedies[i].least < remedies[k].least })
	for _, r := range remedies {
		least, most := max(1, r.least), min(int64(MostNodes-c.Size()), times(pods, int64(len(r.pool.spares))))
		helps := func(more int64) bool { return passes(c.grown(v, r.pool, int(more))) }
		if least > most {
			continue
		}
		if !helps(least) {
			if !helps(most) {
				continue
			}
			least += int64(sort.Search(int(most-least), func(i int) bool { return helps(least + int64(i)) }))
		}
		return &Growth{Pool: r.pool.name, From: len(r.pool.nodes), To: len(r.pool.nodes) + int(least)}
	}
	return nil
}

// remedies returns the pools whose further nodes would make up a shortfall. gain says what one spare adds.
func (c *Cluster) remedies(shortfall int64, gain func(spare int) int64) []remedy {
	var found []remedy
	for _, pool := range c.pools {
		best := int64(0)
		for _, spare := range pool.spares {
			best = max(best, gain(spare))
		}
		if best > 0 {
			found = append(found, remedy{pool, (shortfall-1)/best + 1})
		}
	}
	return found
}
