package report

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A tenant is a pool with what counts in it.
type tenant struct {
	*finding.Pool
	urgency
	gauges []gauge
	// applications are ranked by the share of the budget that they take.
	applications []*finding.Contributor
	// unevaluated are the applications, and the lost files, that make the sum a lower bound.
	unevaluated []manifest.Gap
	parent      *tenant
	children    []*tenant
}

// tenantTree returns the pools that no other encloses, and all pools with the most urgent first.
func tenantTree(r *finding.Report) (roots, ranked []*tenant) {
	if len(r.Pools) == 0 {
		return nil, nil
	}
	rows := rowsByPlace(r)
	byPlace := make(map[place]*tenant, len(r.Pools))
	for i := range r.Pools {
		t := newTenant(&r.Pools[i], rows)
		byPlace[place{t.Target, t.Namespace}] = t
		ranked = append(ranked, t)
	}
	for _, t := range ranked {
		if t.parent = byPlace[place{t.Target, t.Parent}]; t.parent == nil || t.parent == t {
			t.parent = nil
			roots = append(roots, t)
		} else {
			t.parent.children = append(t.parent.children, t)
		}
	}
	slices.SortStableFunc(ranked, func(a, b *tenant) int { return a.before(b.urgency) })
	return roots, ranked
}

func newTenant(pool *finding.Pool, rows map[place]*finding.Reservation) *tenant {
	t := &tenant{Pool: pool}
	for _, key := range keysOf(pool.Budget, anyKey) {
		t.gauges = append(t.gauges, gauge{
			key: key, limit: pool.Budget[key], used: sum(pool.Reserved[key], pool.Carved[key]),
			reserved: pool.Reserved[key], carved: pool.Carved[key], incomplete: !pool.Complete, waiver: pool.Waivers[key],
		})
	}
	t.add(t.gauges)
	listed := map[manifest.Gap]bool{}
	for _, name := range pool.Namespaces {
		row := rows[place{pool.Target, name}]
		if row == nil {
			continue
		}
		for i := range row.Contributors {
			if row.Contributors[i].Declared {
				t.applications = append(t.applications, &row.Contributors[i])
			}
		}
		for _, gap := range row.Incomplete {
			if !pool.Complete && !listed[gap] { // a file that could not be read is a gap of every namespace
				t.unevaluated, listed[gap] = append(t.unevaluated, gap), true
			}
		}
	}
	rankContributors(t.applications, t.gauges)
	return t
}

// rankContributors sorts by the largest share that each takes of any gauge: of its limit, or else of its sum.
func rankContributors(list []*finding.Contributor, gauges []gauge) {
	weights := make(map[*finding.Contributor]float64, len(list))
	for _, g := range gauges {
		whole := cmp.Or(rough(g.limit), rough(g.used), 1)
		for _, c := range list {
			weights[c] = max(weights[c], rough(c.Total[g.key])/whole)
		}
	}
	slices.SortStableFunc(list, func(a, b *finding.Contributor) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a.Resource, b.Resource))
	})
}
