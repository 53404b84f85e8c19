package report

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// htmlTree is how many tenant pools start as a tree. Among more, healthy ones could hide one that is over its budget.
const htmlTree = 20

func showsPoolsAsTree(r *finding.Report) bool { return len(r.Pools) <= htmlTree }

func budgetTitle(pool *tenant) string { return "budget for " + names(pool.Namespaces, textRows) }

// topDown lists a forest with each node before its children, and gives the number of nodes above each.
func topDown[T comparable](roots []T, childrenOf func(T) []T) (nodes []T, depths map[T]int) {
	depths = map[T]int{}
	var visit func(siblings []T, depth int)
	visit = func(siblings []T, depth int) {
		for _, node := range siblings {
			nodes = append(nodes, node)
			depths[node] = depth
			visit(childrenOf(node), depth+1)
		}
	}
	visit(roots, 0)
	return nodes, depths
}

// fromTheEnd numbers the items so that the first has the largest number.
func fromTheEnd[T comparable](items []T) map[T]int {
	places := make(map[T]int, len(items))
	for i, item := range items {
		places[item] = len(items) - i
	}
	return places
}

func pagePools(r *finding.Report) listing[pageSum] {
	roots, ranked := tenantTree(r)
	strains := make(map[*tenant][]strain, len(ranked))
	for _, pool := range ranked {
		strains[pool] = strainsOf(pool.gauges)
	}
	slices.SortStableFunc(ranked, func(a, b *tenant) int { return compareStrains(hardest(strains[a]), hardest(strains[b])) })
	urgencies := fromTheEnd(ranked)
	urgentFirst := func(pools []*tenant) []*tenant {
		return slices.SortedFunc(slices.Values(pools), func(a, b *tenant) int { return urgencies[b] - urgencies[a] })
	}
	tree, depths := topDown(urgentFirst(roots), func(pool *tenant) []*tenant { return urgentFirst(pool.children) })
	inTree := fromTheEnd(tree)
	shown := ranked
	if showsPoolsAsTree(r) {
		shown = tree
	}
	return listOf(shown, htmlEntries, func(_ int, pool *tenant) pageSum {
		entry := pageSum{GapsTitle: "Not counted", Open: startsOpen(len(ranked)-urgencies[pool], len(ranked), strains[pool])}
		entry.name(r, pool.Target, pool.Namespace)
		entry.Parent = short(pool.Parent)
		entry.Depth = depths[pool]
		entry.sortKeys = sortKeys{tree: inTree[pool], urgency: urgencies[pool]}
		entry.size(pool.Reserved)
		entry.size(pool.Carved)
		entry.Tone = neutral
		entry.sumUp(strains[pool])
		applications := byStrain(pool.applications, strains[pool], nil)
		entry.Groups = []pageGauges{newPageGauges(budgetTitle(pool), fileLine(pool.Location), pool.gauges,
			func(g gauge) []segment { return stack(g, applications, anyContributor) })}
		entry.list(applications, columnsOf(applications, strains[pool], nil), pool.unevaluated, len(shown))
		return entry
	})
}
