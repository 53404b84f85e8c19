package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Usage is what the residents and a witness request on the nodes of one pool.
type Usage struct {
	Name string `json:"name"`
	// Nodes counts the standing ones, and the others on which the witness has a pod.
	Nodes       int                 `json:"nodes"`
	MaxNodes    int                 `json:"maxNodes"`
	Allocatable corev1.ResourceList `json:"allocatable"`
	Total       corev1.ResourceList `json:"total"`
}

type poolTally struct {
	nodes, maxNodes    int
	allocatable, total map[corev1.ResourceName]int64
}

// usage returns a row for each name of a pool, sorted.
func (s *Scene) usage(a *attempt) []Usage {
	inUse := slices.Clone(s.standing)
	for _, spots := range a.spots {
		for _, at := range spots {
			inUse.add(at.node)
		}
	}
	tallies := map[string]*poolTally{}
	for _, pool := range s.pools {
		if tallies[pool.name] == nil {
			tallies[pool.name] = &poolTally{allocatable: map[corev1.ResourceName]int64{}, total: map[corev1.ResourceName]int64{}}
		}
		tallies[pool.name].addNodes(s.Cluster, pool, inUse)
	}
	for _, p := range s.pods {
		for _, at := range slices.Concat(p.spots, a.spots[p.order]) {
			if inUse.has(at.node) {
				tallies[s.poolOf[at.node].name].addPods(p.needs, at.pods)
			}
		}
	}
	var rows []Usage
	for name, t := range tallies {
		rows = append(rows, Usage{name, t.nodes, t.maxNodes, quantities(t.allocatable), quantities(t.total)})
	}
	slices.SortFunc(rows, func(a, b Usage) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}

func (t *poolTally) addNodes(c *Cluster, pool *nodePool, inUse nodeSet) {
	t.maxNodes += len(pool.nodes)
	names := map[corev1.ResourceName]bool{corev1.ResourcePods: true}
	nodes := slices.DeleteFunc(slices.Clone(pool.nodes), func(node int) bool { return !inUse.has(node) })
	for _, node := range nodes {
		for name := range c.nodes[node].Status.Allocatable {
			names[name] = true
		}
	}
	for _, node := range nodes {
		t.nodes++
		for name := range names {
			t.allocatable[name] = plus(t.allocatable[name], allocatable(c.nodes[node], name))
		}
	}
}

func (t *poolTally) addPods(needs []need, pods int64) {
	for _, n := range needs {
		if !isPort(n.name) {
			t.total[n.name] = plus(t.total[n.name], times(n.amount, pods))
		}
	}
}

// quantities leaves out what is zero or unlimited.
func quantities(amounts map[corev1.ResourceName]int64) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, amount := range amounts {
		if amount > 0 && amount < unlimited {
			list[name] = quantityOf(name, amount)
		}
	}
	return list
}
