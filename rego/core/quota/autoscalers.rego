# METADATA
# description: The namespace's autoscalers, each as a target and a range of replicas.
# custom:
#   needs: [autoscaler]
package audit.core.quota.autoscalers

import data.audit.core.view

_hpas := [item | some item in view.applied("autoscaling/HorizontalPodAutoscaler"); not _made_by_keda(item)]

_made_by_keda(item) if {
	item.owner.type == "keda.sh/ScaledObject"
	inventory.has(item.owner.type, item.namespace, item.owner.name)
}

_all := array.concat(
	[_hpa(item) | some item in _hpas],
	[_keda(item) | some item in view.applied("keda.sh/ScaledObject")],
)

_hpa(item) := {
	"item": item,
	"target": _target(item, "", ""),
	"min": object.get(item.spec, "minReplicas", 1),
	"max": item.spec.maxReplicas,
	"off_at_zero": true,
}

_keda(item) := {"item": item, "target": _target(item, "apps/v1", "Deployment"), "min": range[0], "max": range[1]} if {
	range := _keda_range(item)
}

_paused := "autoscaling.keda.sh/paused-replicas"

_keda_range(item) := [to_number(text), to_number(text)] if {
	text := item.metadata.annotations[_paused]
	_is_count(text)
} else := [object.get(item.spec, "minReplicaCount", 0), object.get(item.spec, "maxReplicaCount", 100)]

_is_count(text) if regex.match(`^(0|[1-9]\d{0,8})$`, text)

# As <group>/<Kind>/<name>.
_target(item, api_version, kind) := concat("/", array.concat(group, [object.get(ref, "kind", kind), ref.name])) if {
	ref := item.spec.scaleTargetRef
	parts := split(object.get(ref, "apiVersion", api_version), "/")
	group := array.slice(parts, 0, count(parts) - 1)
}

_problems(autoscaler) := autoscaler.item.problems if {
	autoscaler.item.problems != []
} else := [view.invalid(["spec"], found, "a range whose minimum is not above its maximum")] if {
	autoscaler.min > autoscaler.max
	found := $"{autoscaler.min} to {autoscaler.max} replicas"
} else := [view.invalid(["spec", "minReplicas"], "0", "at least 1, unless an Object or External metric drives it")] if {
	autoscaler.item.spec.minReplicas == 0
	{metric.type | some metric in autoscaler.item.spec.metrics} & {"Object", "External"} == set()
} else := [view.invalid(["metadata", "annotations", _paused], text, "a whole number")] if {
	text := autoscaler.item.metadata.annotations[_paused]
	not _is_count(text)
} else := []

problems := [problem |
	some autoscaler in _all
	not autoscaler.item.id in _usable_ids
	some problem in view.located(autoscaler.item, _problems(autoscaler))
]

_usable := [autoscaler | some autoscaler in _all; _problems(autoscaler) == []]

_usable_ids := {autoscaler.item.id | some autoscaler in _usable}

by_target := pairs.group([[autoscaler.target, autoscaler] | some autoscaler in _usable])

# Those whose target is not among the inputs.
orphans := [autoscaler |
	some autoscaler in _usable
	name := autoscaler.item.spec.scaleTargetRef.name
	not inventory.has(trim_suffix(autoscaler.target, concat("", ["/", name])), input._audit.namespace, name)
]
