# METADATA
# description: What the placement of a namespace's workloads depends on, worked out once before them.
# custom:
#   needs: [nodes]
package audit.core.placement.local

import data.audit.core.view

index := {
	"resized": _resized,
	"steered": _steered,
	"budgets": _budgets,
	"selectors": [item.spec.selector | some item in _budgets],
	"unreadable_budgets": [{"item": item, "why": _trouble(item)} | some item in _all_budgets; _trouble(item)],
} if {
	input._audit.cluster.placement
}

# The VerticalPodAutoscalers that change requests, by the kind and name of their target.
_resized := pairs.group([[target, item] |
	some item in view.applied("autoscaling.k8s.io/VerticalPodAutoscaler")
	not item.spec.updatePolicy.updateMode == "Off"
	ref := item.spec.targetRef
	target := lower($"{ref.kind}/{ref.name}")
])

# The annotations by which admission gives every pod of the namespace a selector or tolerations.
_steered := sort([key |
	some key, _ in shape.get("Namespace", "", input.name).metadata.annotations
	regex.match(`/(node-selector|defaultTolerations)$`, key)
])

# One with no selector selects nothing.
_budgets := [item | some item in _all_budgets; item.spec.selector; not _trouble(item)]

_all_budgets := [item | some item in view.applied("policy/PodDisruptionBudget"); item.apiVersion == "policy/v1"]

_trouble(item) := view.complaint(item.problems[0]) if {
	item.problems != []
} else := "its selector is not known until it is deployed" if {
	view.not_known_yet(json.marshal(item.spec.selector))
} else := $"its selector is not valid: {why}" if {
	why := selector.error(item.spec.selector)
}
