package report

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// A pageVerdict counts the workloads of one target by their status, or those of many that read the same.
type pageVerdict struct {
	Text, Targets string
	Tone          tone
	HasUnplaced   bool
}

func pageVerdicts(r *finding.Report) listing[pageVerdict] {
	rows := share(rankVerdicts(r), func(v *verdicts) (string, string) { return v.target, v.String() })
	return listOf(rows, htmlEntries, func(_ int, row shared[*verdicts]) pageVerdict {
		v := row.item
		return pageVerdict{sentence(inTarget(r, row.target(), v.String())), targetList(r, row.targets...), v.tone(), v.tone() != good}
	})
}

func pageNodePools(r *finding.Report) listing[pageSum] {
	ranked := rankNodePools(r)
	strains := make(map[*finding.NodePool][]strain, len(ranked))
	for _, pool := range ranked {
		strains[pool.NodePool] = strainsOf(pool.gauges)
	}
	slices.SortStableFunc(ranked, func(a, b nodePool) int {
		return compareStrains(hardest(strains[a.NodePool]), hardest(strains[b.NodePool]))
	})
	ranked = clustersFirst(r, ranked, func(pool nodePool) string { return pool.Target })
	return listOf(ranked, htmlEntries, func(i int, pool nodePool) pageSum {
		entry := pageSum{Open: startsOpen(i, len(ranked), strains[pool.NodePool]) && len(pool.gauges) > 0, Notes: nodePoolNotes(pool)}
		entry.name(r, pool.Target, pool.Name)
		entry.size(pool.Total)
		entry.Tone = neutral
		entry.sumUp(strains[pool.NodePool])
		entry.Reading = joinSet(" on ", entry.Reading, pool.size())
		if len(pool.gauges) > 0 {
			entry.Groups = []pageGauges{newPageGauges("requested of what is allocatable", "", pool.gauges, func(g gauge) []segment {
				return []segment{{class: string(neutral), size: rough(g.used)}}
			})}
		}
		return entry
	})
}

func nodePoolNotes(pool nodePool) []string {
	var notes []string
	switch {
	case len(pool.gauges) == 0:
		notes = append(notes, "No pod is placed here.")
	case !pool.Complete:
		notes = append(notes, "Some workload has no place or is not seen, so more may be requested here.")
	}
	if pool.Elastic {
		notes = append(notes, "The cluster can get other nodes, so no rollout, ceiling or loss of a node was tested.")
	}
	return notes
}
