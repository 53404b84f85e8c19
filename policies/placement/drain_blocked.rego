# METADATA
# title: A PodDisruptionBudget blocks every drain
# description: >-
#   The budget allows no eviction even when all its pods are healthy, or a pod has two budgets, which the API server
#   does not support. A node that holds such a pod cannot be drained, so upgrades and scale-downs hang.
# custom:
#   level: warning
#   help: "Use maxUnavailable: 1, or run more replicas than minAvailable."
#   needs: [nodes]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 2
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web}]
#     ---
#     apiVersion: policy/v1
#     kind: PodDisruptionBudget
#     metadata: {name: web}
#     spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}
#     ---
#     {apiVersion: v1, kind: Node, metadata: {name: worker-1}, status: {allocatable: {cpu: 4}}}
#     ---
#     {apiVersion: v1, kind: Node, metadata: {name: worker-2}, status: {allocatable: {cpu: 4}}}
package audit.rules.placement.drain_blocked

import data.audit.core.placement.budgets
import data.audit.core.placement.wording
import data.audit.core.quota.gaps
import data.audit.core.view

namespace_findings contains {"at": _at(budget.item), "message": message} if {
	some budget in budgets.selecting
	not budget.item.may_be_patch
	why := _why(budget, budget.item.spec)
	message := $"{budget.item.label} lets no pod be evicted: {why}"
}

namespace_findings contains {
	"at": _at(last),
	"subject": concat(" ", [item.name | some item in others]),
	"message": $"{last.label} selects pods that {others[0].label} selects too, and such a pod cannot be evicted",
	"related": [{"location": view.at(item, ["spec", "selector"]), "message": "the other budget"} | some item in others],
	"help": "Let one budget select each pod.",
} if {
	some shared in {entry.budgets | some entry in budgets.guarded; count(entry.budgets) > 1}
	by_name := sort([[budgets.items[i].name, budgets.items[i]] | some i in shared])
	manifests := [item | some [_, item] in by_name; not item.snapshot]
	last := manifests[count(manifests) - 1]
	others := [item | some [_, item] in by_name; item.id != last.id]
}

_at(item) := view.at(item, ["spec", "maxUnavailable"]) if {
	item.spec.maxUnavailable
} else := view.at(item, ["spec", "minAvailable"]) if {
	item.spec.minAvailable
} else := view.at(item, ["spec"])

_why(budget, spec) := $"its maxUnavailable is {spec.maxUnavailable}" if {
	kube.scale(spec.maxUnavailable, budget.pods, true) == 0
} else := "it sets neither minAvailable nor maxUnavailable" if {
	not spec.maxUnavailable
	not spec.minAvailable
} else := $"it selects {wording.counted(budget.pods, `pod`)}, and minAvailable is {spec.minAvailable}" if {
	is_number(spec.minAvailable)
	spec.minAvailable >= budget.ceiling

	# Pods that are not counted here may make up the number.
	gaps.found == set()
	not budget.daemons
} else := $"it selects {wording.counted(budget.pods, `pod`)}, and {spec.minAvailable} of that rounds up to all" if {
	is_string(spec.minAvailable)
	every pods in [budget.pods, budget.ceiling] {
		kube.scale(spec.minAvailable, pods, true) >= pods
	}
}
