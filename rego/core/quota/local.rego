# METADATA
# description: What the workloads of a namespace refer to, worked out once before them.
package audit.core.quota.local

import data.audit.core.graph.expansion
import data.audit.core.pod.container
import data.audit.core.quota.autoscalers
import data.audit.core.quota.held
import data.audit.core.quota.limit_ranges
import data.audit.core.quota.quotas
import data.audit.core.view

# A part whose module is not loaded, because the target has no object for it, keeps its empty value.
index := object.union_n(array.flatten([
	{
		"quotas": [],
		"limit_ranges": [],
		"defaults": {"requests": {}, "limits": {}},
		"rejected": {"resourcequotas": count(_quota_faults), "count/limitranges": count(_range_faults)},
		"policy_faults": object.union(_quota_faults, _range_faults),
		"scaled_down": _scaled_down,
		"unreadable_claims": 0,
		"problems": _problems,
		"oddities": [each | some item in _items; item.oddities != []; some each in view.located(item, item.oddities)],
	},
	[part | some part in _parts],
]))

_parts["quotas"] := {
	"quotas": quotas.accepted,
	"requirements": [each | some each in quotas.requirements; each.values != []],
	"scopes": {term.scopeName | some quota in quotas.accepted; some term in quota.scopes},
	"limits_classes": [1 | contains(quotas.accepted[_].limits[_].key, ".storageclass.storage.k8s.io/")] != [],
}

_parts["limit_ranges"] := {"limit_ranges": limit_ranges.accepted, "defaults": limit_ranges.defaults} if {
	limit_ranges.exist
}

# A LimitRange that a graph may yet create could supply any default.
_parts["undecided"] := {"defaults": {
	"undecided": expansion.limit_ranges,
	"unknown": {"requests": container.ordinary, "limits": container.ordinary},
}} if {
	expansion.limit_ranges != set()
}

_parts["autoscalers"] := {
	"autoscalers": autoscalers.by_target,
	"orphan_autoscalers": autoscalers.orphans,
	"making_hpas": autoscalers.making_hpas,
}

_parts["claims"] := {
	"volume_claims": readable,
	"unreadable_claims": count(held.volume_claims) - count(readable),
	"device_claims": [item | some item in held.device_claims; item.problems == []],
	"device_templates": held.device_templates,
	"numbered_claims": held.numbered,
	"owned_claims": held.owned,
} if {
	held.items != []
	readable := [item | some item in held.volume_claims; item.problems == []]
}

default _quota_faults := {}

_quota_faults := quotas.faults

default _range_faults := {}

_range_faults := limit_ranges.faults

_items := array.flatten([
	[item | some item in quotas.items; not _quota_faults[item.id]],
	[item | some item in limit_ranges.items; not _range_faults[item.id]],
	[item | some item in held.items],
])

_problems := array.concat(
	[each | some item in _items; item.problems != []; some each in view.located(item, item.problems)],
	[each | some each in autoscalers.problems],
)

# The Deployments that a Rollout has taken over and scales to zero.
_scaled_down contains ["apps/Deployment", ref.name] if {
	some item in view.applied("argoproj.io/Rollout")
	ref := item.spec.workloadRef
	object.get(ref, "kind", "Deployment") == "Deployment"
	ref.scaleDown in {"onsuccess", "progressively"}
}
