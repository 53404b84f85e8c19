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

// An idleQuota holds in a namespace that shows no sign of a pod. The object is a copy, which does not keep the target's
// others in memory.
type idleQuota struct {
	object    manifest.Object
	namespace string
}

// idleQuotas returns the user's first quota of each such namespace. An object that is not counted, such as a DaemonSet
// without Nodes, is a sign of a pod. Input that was not read is not.
func idleQuotas(r *finding.Report) []idleQuota {
	settled := map[string]bool{}
	for _, row := range r.Reservations {
		hasUncounted := slices.ContainsFunc(row.Incomplete, func(gap manifest.Gap) bool { return gap.Resource != "" })
		settled[row.Namespace] = hasUncounted || hasPods(row)
	}
	selected := map[string][]string{}
	for _, row := range r.ClusterQuotas {
		selected[row.Name] = row.Namespaces
	}
	var quotas []idleQuota
	for _, o := range r.Objects {
		if !manifest.IsQuota(o.Type()) || o.Snapshot || o.Borrowed {
			continue
		}
		namespaces := []string{o.Namespace}
		if o.Type() == manifest.ClusterQuotaType {
			namespaces = selected[o.Name]
		}
		for _, name := range namespaces {
			if !settled[name] {
				settled[name] = true
				quotas = append(quotas, idleQuota{*o, name})
			}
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
		shared := map[string]bool{}
		for _, row := range part.ClusterQuotas {
			for _, name := range row.Namespaces {
				shared[name] = true
			}
		}
		for _, row := range part.Reservations {
			if !part.followed && len(row.Quotas) == 0 && !shared[row.Namespace] && hasPods(row) {
				unlimited[row.Namespace] = append(unlimited[row.Namespace], row.Target)
			}
		}
	}
	for _, part := range parts {
		for _, quota := range part.idleQuotas {
			if others := unlimited[quota.namespace]; len(others) > 0 && !part.followed {
				f := eng.Finding(part.Targets[0], splitNamespace(quota, others))
				part.Findings = append(part.Findings, f)
			}
		}
	}
}

// splitNamespace does not name the quota's own target, so that the targets which share a quota share one finding.
func splitNamespace(idle idleQuota, others []string) manifest.Problem {
	quota := &idle.object
	which, subject := "", ""
	if quota.Type() == manifest.ClusterQuotaType {
		which, subject = fmt.Sprintf(" of %q", idle.namespace), idle.namespace
	}
	return manifest.Problem{
		Rule: finding.RuleSplitNamespace,
		Message: fmt.Sprintf("%s limits no pod%s in its own target, while namespace %q has pods and no quota in %s",
			quota.Label(), which, idle.namespace, nameTargets(others)),
		Subject:  subject,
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
