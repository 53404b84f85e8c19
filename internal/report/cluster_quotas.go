package report

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A cluster quota is shown as one more namespace with a quota, which holds all that its namespaces do.

func clusterQuotaName(name string) string { return "cluster quota " + name }

// asNamespace returns a row that has the quota's name in place of a namespace's, and no figures but the quota's.
func asNamespace(quota *finding.ClusterQuota, rows map[place]*finding.Reservation) namespace {
	row := &finding.Reservation{
		Target: quota.Target, Namespace: clusterQuotaName(quota.Name), Complete: quota.Complete,
		Quotas: []finding.Quota{quota.Quota}, Incomplete: slices.Clone(quota.Incomplete),
	}
	n := namespace{Reservation: row, clusterQuota: quota}
	told := map[manifest.Gap]bool{}
	for _, name := range quota.Namespaces {
		member := rows[place{quota.Target, name}]
		if member == nil {
			continue
		}
		n.members = append(n.members, member)
		row.Contributors = append(row.Contributors, member.Contributors...)
		for _, gap := range member.Incomplete {
			if !told[gap] {
				told[gap] = true
				row.Incomplete = append(row.Incomplete, gap)
			}
		}
	}
	return n
}

func (n namespace) selectsNothing() bool {
	return n.clusterQuota != nil && len(n.clusterQuota.Namespaces) == 0
}

func clusterQuotasAsNamespaces(r *finding.Report) []namespace {
	if len(r.ClusterQuotas) == 0 {
		return nil
	}
	rows := rowsByPlace(r)
	all := make([]namespace, len(r.ClusterQuotas))
	for i := range all {
		all[i] = asNamespace(&r.ClusterQuotas[i], rows)
	}
	return all
}

// selectedPlaces returns the namespaces that any cluster quota selects.
func selectedPlaces(r *finding.Report) map[place]bool {
	selected := map[place]bool{}
	for _, quota := range r.ClusterQuotas {
		for _, name := range quota.Namespaces {
			selected[place{quota.Target, name}] = true
		}
	}
	return selected
}

// unselected takes out the namespaces that a cluster quota speaks for.
func unselected(open []namespace) []namespace {
	return slices.DeleteFunc(open, func(n namespace) bool { return n.selected })
}

// members lists what the namespaces of a cluster quota reserve, those that take most of its fullest key first.
func (t textWriter) members(indent string, n namespace) {
	key := n.worst.key
	members := slices.DeleteFunc(slices.Clone(n.members), func(row *finding.Reservation) bool { return reserves(row) == "" })
	slices.SortStableFunc(members, func(a, b *finding.Reservation) int { return compareAmounts(b.Total[key], a.Total[key]) })
	members, rest := head(members, t.limit(textSubrows))
	rows := make([][]cell, len(members))
	for i, row := range members {
		rows[i] = []cell{{text: row.Namespace}, {text: reserves(row)}}
	}
	t.table(indent, rows)
	t.omitted(indent, rest, "namespace", verboseTrail)
}
