package report

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// A limitedNamespace has all that limits it: its quotas, and the tenant pool that it counts in, if there is one.
type limitedNamespace struct {
	namespace
	byQuota [][]gauge
	pool    *tenant
	strains []strain
}

// byLimits returns the namespaces with those first that press hardest on a limit.
func byLimits(r *finding.Report) []limitedNamespace {
	pools := map[place]*tenant{}
	_, tenants := tenantTree(r)
	for _, pool := range tenants {
		for _, name := range pool.Namespaces {
			pools[place{pool.Target, name}] = pool
		}
	}
	withQuota, open := rankNamespaces(r)
	var all []limitedNamespace
	for _, each := range slices.Concat(withQuota, open) {
		n := limitedNamespace{namespace: each, pool: pools[place{each.Target, each.Namespace}]}
		for i := range n.Quotas {
			n.byQuota = append(n.byQuota, quotaGauges(n.Reservation, &n.Quotas[i]))
		}
		gauges := slices.Concat(n.byQuota...)
		if n.pool != nil {
			gauges = append(gauges, n.pool.gauges...)
		}
		n.strains = strainsOf(gauges)
		all = append(all, n)
	}
	slices.SortStableFunc(all, func(a, b limitedNamespace) int { return compareStrains(hardest(a.strains), hardest(b.strains)) })
	return clustersFirst(r, all, func(n limitedNamespace) string { return n.Target })
}

func pageNamespaces(r *finding.Report) listing[pageSum] {
	all := byLimits(r)
	return listOf(all, htmlEntries, func(i int, n limitedNamespace) pageSum {
		unlimited := slices.DeleteFunc(openGauges(n.Reservation), n.limits)
		ranked := byStrain(contributorsOf(n.Reservation), n.strains, unlimited)

		entry := pageSum{GapsTitle: "Why the sums are incomplete", Groups: n.groups(ranked, unlimited)}
		entry.name(r, n.Target, n.Namespace)
		entry.size(n.Total)
		entry.Tone = n.tone
		entry.Reading = reserves(n.Reservation)
		entry.sumUp(n.strains)
		if !n.Complete && entry.Tone == good {
			entry.Tone = doubt
		}
		if n.pool != nil && slices.Contains(n.pool.gauges, hardest(n.strains).gauge) {
			entry.Reading += " in the pool of " + n.pool.Namespace
		}
		if entry.Reading == "" {
			entry.Reading = "no pods or claims"
		}
		entry.Reading = sentence(withAssumed(entry.Reading, n.Reservation))
		entry.Open = startsOpen(i, len(all), n.strains) && len(entry.Groups) > 0
		entry.list(ranked, columnsOf(ranked, n.strains, unlimited), n.Incomplete, len(all))
		return entry
	})
}

// limits reports whether a quota or the budget shows that sum already.
func (n limitedNamespace) limits(g gauge) bool {
	return n.pool != nil && n.pool.Budget[g.key] != "" ||
		slices.ContainsFunc(n.strains, func(s strain) bool { return s.key == g.key && s.used == g.used })
}

func (n limitedNamespace) groups(ranked []*finding.Contributor, unlimited []gauge) []pageGauges {
	var groups []pageGauges
	add := func(title, where string, gauges []gauge, counts func(*finding.Contributor) bool) {
		groups = append(groups, newPageGauges(title, where, gauges, func(g gauge) []segment { return stack(g, ranked, counts) }))
	}
	for i := range n.Quotas {
		quota := &n.Quotas[i]
		// The report does not say which pods a scope selects, so a scoped quota's bar is not split.
		add(n.quotaLabel(quota), fileLine(quota.Location), n.byQuota[i], func(c *finding.Contributor) bool { return len(quota.Scopes) == 0 && !c.Declared })
	}
	if n.pool != nil {
		add(budgetTitle(n.pool), fileLine(n.pool.Location), n.pool.gauges, func(c *finding.Contributor) bool { return c.Declared })
	}
	switch {
	case len(unlimited) == 0:
	case n.selected:
		add("no quota of its own, but a cluster quota selects it", "", unlimited, anyContributor)
	case len(groups) > 0:
		add("not limited", "", unlimited, anyContributor)
	default:
		add("no quota", "", unlimited, anyContributor)
	}
	return groups
}
