package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Nothing is summed across targets, so a quota in one says nothing about the pods in another.

// idleQuotas returns the user's first ResourceQuota in each namespace that shows no sign of a pod. An object that is not
// counted, such as a DaemonSet without Nodes, is such a sign. Input that was not read is not.
func idleQuotas(r *finding.Report) []*manifest.Object {
	idle := map[string]bool{}
	for _, row := range r.Reservations {
		hasUncounted := slices.ContainsFunc(row.Incomplete, func(gap manifest.Gap) bool { return gap.Resource != "" })
		idle[row.Namespace] = !hasUncounted && !hasPods(row)
	}
	var quotas []*manifest.Object
	for _, o := range r.Objects {
		if o.Kind == "ResourceQuota" && o.Group() == "" && idle[o.Namespace] && !o.Snapshot && !o.Borrowed {
			idle[o.Namespace] = false
			// A copy does not keep the target's other objects in memory.
			quota := *o
			quotas = append(quotas, &quota)
		}
	}
	return quotas
}

func hasPods(row finding.Reservation) bool {
	pods := row.Ceiling["pods"]
	return pods != "" && pods != "0"
}

// reportSplitNamespaces adds a finding to each idle quota whose namespace has pods, and no quota, in another target.
func reportSplitNamespaces(eng *engine.Engine, parts []audited) {
	unlimited := map[string][]string{}
	for _, part := range parts {
		for _, row := range part.Reservations {
			if !part.followed && len(row.Quotas) == 0 && hasPods(row) {
				unlimited[row.Namespace] = append(unlimited[row.Namespace], row.Target)
			}
		}
	}
	for _, part := range parts {
		for _, quota := range part.idleQuotas {
			if others := unlimited[quota.Namespace]; len(others) > 0 && !part.followed {
				f := eng.Finding(part.Targets[0], splitNamespace(quota, others))
				part.Findings = append(part.Findings, f)
			}
		}
	}
}

// splitNamespace does not name the quota's own target, so that the targets which share a quota share one finding.
func splitNamespace(quota *manifest.Object, others []string) manifest.Problem {
	return manifest.Problem{
		Rule: finding.RuleSplitNamespace,
		Message: fmt.Sprintf("%s limits no pod in its own target, while namespace %q has pods and no quota in %s",
			quota.Label(), quota.Namespace, nameTargets(others)),
		Object:   quota,
		Location: quota.Origin.Locate(manifest.Spot{Path: manifest.Path{"metadata", "name"}}),
	}
}

// nameTargets lists the first few names, and counts the rest.
func nameTargets(names []string) string {
	const most = 5
	var items []string
	for _, name := range slices.Sorted(slices.Values(names))[:min(len(names), most)] {
		items = append(items, strconv.Quote(name))
	}
	if len(names) > most {
		items = append(items, fmt.Sprintf("%d more", len(names)-most))
	}
	last := len(items) - 1
	if last == 0 {
		return "target " + items[0]
	}
	return "targets " + strings.Join(items[:last], ", ") + " and " + items[last]
}
