package report

import (
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/finding"
)

// What no cluster deploys keeps its findings. Its sums and its gaps say nothing about a cluster, so a summary leaves them out.

// clustersOf returns the report without the targets and rows of what is not deployed.
func clustersOf(r *finding.Report) *finding.Report {
	if len(r.Undeployed) == 0 {
		return r
	}
	c := *r
	c.Undeployed = nil
	c.Summary.Objects -= undeployedObjects(r)
	c.Targets = deployedRows(r, r.Targets, func(target string) string { return target })
	c.Sidecars = deployedRows(r, r.Sidecars, func(row finding.Sidecar) string { return row.Target })
	c.Constraints = deployedRows(r, r.Constraints, func(row finding.Constraint) string { return row.Target })
	c.Recipes = deployedRows(r, r.Recipes, func(row finding.Recipe) string { return row.Target })
	c.Reservations = deployedRows(r, r.Reservations, func(row finding.Reservation) string { return row.Target })
	c.ClusterQuotas = deployedRows(r, r.ClusterQuotas, func(row finding.ClusterQuota) string { return row.Target })
	c.Pools = deployedRows(r, r.Pools, func(row finding.Pool) string { return row.Target })
	c.Placement = deployedRows(r, r.Placement, func(row finding.Placement) string { return row.Target })
	c.NodePools = deployedRows(r, r.NodePools, func(row finding.NodePool) string { return row.Target })
	c.Graphs = deployedRows(r, r.Graphs, func(row finding.Graph) string { return row.Target })
	c.Uncounted = deployedRows(r, r.Uncounted, func(row finding.Uncounted) string { return row.Target })
	return &c
}

func deployedRows[T any](r *finding.Report, rows []T, targetOf func(T) string) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return r.IsUndeployed(targetOf(row)) })
}

func undeployedObjects(r *finding.Report) int {
	n := 0
	for _, u := range r.Undeployed {
		n += u.Objects
	}
	return n
}

// undeployedNote returns a sentence that counts and names what is not deployed, or nothing. It is not yet escaped.
func undeployedNote(r *finding.Report, named int) string {
	if len(r.Undeployed) == 0 {
		return ""
	}
	targets := make([]string, len(r.Undeployed))
	for i, u := range r.Undeployed {
		targets[i] = u.Target
	}
	return "Audited apart, since no cluster is seen to deploy them: " + count(undeployedObjects(r), "object") +
		" in " + count(len(targets), "target") + " (" + names(targets, named) + ")."
}

// nameTargets lists the clusters among several targets, and counts the others if there are several.
func nameTargets(r *finding.Report, targets []string) string {
	clusters := deployedRows(r, targets, func(target string) string { return target })
	switch others := len(targets) - len(clusters); {
	case others < 2:
		return "targets " + names(targets, maxTargetsNamed)
	case len(clusters) == 0:
		return count(others, "undeployed target")
	default:
		return "targets " + names(clusters, maxTargetsNamed) + " and " + strconv.Itoa(others) + " undeployed"
	}
}

// needsName reports whether a reader could not tell which target is meant.
func needsName(r *finding.Report, target string) bool {
	return target != "" && (len(r.Targets)-len(r.Undeployed) > 1 || r.IsUndeployed(target))
}

// clustersFirst moves to the end the items that concern no cluster.
func clustersFirst[T any](r *finding.Report, items []T, targetOf func(T) string) []T {
	deployed := deployedRows(r, items, targetOf)
	rest := slices.DeleteFunc(items, func(item T) bool { return !r.IsUndeployed(targetOf(item)) })
	return append(deployed, rest...)
}
