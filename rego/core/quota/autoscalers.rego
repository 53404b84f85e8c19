# METADATA
# description: The namespace's autoscalers, each as a target and a range of replicas.
# custom:
#   needs: [autoscaler]
package audit.core.quota.autoscalers

import data.audit.core.quota.keda
import data.audit.core.quota.owners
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
_target(item, api_version, kind) := concat("/", [_discovered(type), ref.name]) if {
	ref := item.spec.scaleTargetRef
	parts := split(_or_default(ref, "apiVersion", api_version), "/")
	group := array.slice(parts, 0, count(parts) - 1)
	type := concat("/", array.concat(group, [_or_default(ref, "kind", kind)]))
}

_or_default(ref, field, otherwise) := ref[field] if {
	ref[field] != ""
} else := otherwise

# Controllers find a kind through discovery, which also lists each one in lower case.
# https://github.com/kubernetes/client-go/blob/v0.37.2/restmapper/discovery.go#L147
_discovered(type) := known if {
	type == lower(type)
	some known in owners.modelled
	lower(known) == type
} else := type

# What the API server refuses in the target of a HorizontalPodAutoscaler. It has asked for the group since 1.34.
# https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/autoscaling/validation/validation.go
_target_problem(ref) := view.invalid(["spec", "scaleTargetRef", "kind"], "missing", "the kind of the workload") if {
	_or_default(ref, "kind", "") == ""
} else := view.invalid(["spec", "scaleTargetRef", "apiVersion"], found, "a group and version such as apps/v1") if {
	not _names_group(ref)
	snapshot.kubernetes_minor() >= 34
	found := _written_api_version(ref)
}

_written_api_version(ref) := json.marshal(ref.apiVersion) if {
	ref.apiVersion
} else := "missing"

_names_group(ref) if regex.match(`^[^/]+/[^/]*$`, ref.apiVersion)

_names_group(ref) if ref.kind == "ReplicationController"

_problems(autoscaler) := autoscaler.item.problems if {
	autoscaler.item.problems != []
} else := [_target_problem(autoscaler.item.spec.scaleTargetRef)] if {
	autoscaler.item.type == "autoscaling/HorizontalPodAutoscaler"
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

_active := [autoscaler | some autoscaler in _usable; not _leaves_target_alone(autoscaler.item)]

_leaves_target_alone(item) if {
	keda.paused(item)
	not item.metadata.annotations[_paused]
}

by_target := pairs.group([[autoscaler.target, autoscaler] | some autoscaler in _active])

# The ScaledObjects for which KEDA will make a HorizontalPodAutoscaler that the inputs do not hold.
# https://github.com/kedacore/keda/blob/8b4f083ca/controllers/keda/scaledobject_controller.go
making_hpas := [item |
	some item in view.applied("keda.sh/ScaledObject")
	item.id in _usable_ids
	not keda.paused(item)
	not item.metadata.annotations[_paused]
	inventory.children(item.id, "autoscaling/HorizontalPodAutoscaler") == []
	config := object.get(item.spec, ["advanced", "horizontalPodAutoscalerConfig"], {})
	name := _or_default(config, "name", $"keda-hpa-{item.name}")
	not inventory.has("autoscaling/HorizontalPodAutoscaler", item.namespace, name)
]

# Those whose target is not among the inputs.
orphans := [autoscaler |
	some autoscaler in _active
	not autoscaler.item.covered
	name := autoscaler.item.spec.scaleTargetRef.name
	not inventory.has(trim_suffix(autoscaler.target, concat("", ["/", name])), input._audit.namespace, name)
]
