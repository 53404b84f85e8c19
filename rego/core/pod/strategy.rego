# METADATA
# description: The update strategies that the API server, Kruise's webhook or the Argo Rollouts controller refuses.
# related_resources:
#   - https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/apps/validation/validation.go
#   - https://github.com/argoproj/argo-rollouts/blob/9f8d111d8/pkg/apis/rollouts/validation/validation.go
#   - https://github.com/openkruise/kruise/tree/07169cfac7b9/pkg/webhook
package audit.core.pod.strategy

import data.audit.core.pod.fragment
import data.audit.core.pod.workload
import data.audit.core.view

# {"at", "subject", "text", "help"}
faults contains {"at": at, "subject": "strategy", "text": fault.text, "help": fault.help} if {
	is_object(_written)
	workload.spec
	not workload.strategy_unknown
	some fault in _faults
	at := view.at(workload.item, array.concat(["spec", _field], fault.path))
}

_field := "strategy" if {
	input._audit.type in {"apps/Deployment", "argoproj.io/Rollout"}
} else := "updateStrategy"

_written := workload.item.spec[_field]

# The type of each built-in kind that is not RollingUpdate.
_other_type := {"apps/Deployment": "Recreate", "apps/DaemonSet": "OnDelete", "apps/StatefulSet": "OnDelete"}

_is_rolling if object.get(_written, "type", "") in {null, "", "RollingUpdate"}

_faults contains {"path": ["type"], "text": text, "help": $"Use RollingUpdate or {other}."} if {
	other := _other_type[input._audit.type]
	not _is_rolling
	_written.type != other
	not view.not_known_yet($"{_written.type}")
	text := $"{json.marshal(_written.type)} is not a type of {_field}"
}

_faults contains {"path": ["rollingUpdate"], "text": text, "help": help} if {
	input._audit.type in {"apps/Deployment", "apps/StatefulSet"}
	_written.type == _other_type[input._audit.type]
	_written.rollingUpdate != null
	text := $"rollingUpdate may not be set beside type {_written.type}"
	help := "Remove rollingUpdate. In a patch, set it to null."
}

_faults contains {"path": _bounds.path, "text": text, "help": "Set one of them to 1 or more."} if {
	_is_zero(_bounds.maxSurge)
	_is_zero(_bounds.maxUnavailable)
	text := "maxSurge and maxUnavailable are both 0, so no pod could ever be replaced"
}

_faults contains {"path": array.concat(_bounds.path, ["maxSurge"]), "text": text, "help": help} if {
	endswith(input._audit.type, "/DaemonSet")
	_is_set(_bounds.maxSurge)
	_is_set(_bounds.maxUnavailable)
	text := $"a DaemonSet takes maxSurge only if maxUnavailable is 0, and that is {_bounds.maxUnavailable}"
	help := "Set maxUnavailable to 0, or remove maxSurge."
}

_faults contains {"path": array.concat(_bounds.path, [field]), "text": text, "help": "Use at most 100%."} if {
	some field in _at_most_all[input._audit.type]
	is_string(_bounds[field])
	kube.scale(_bounds[field], 100, true) > 100
	text := $"{field} is {_bounds[field]}, which is more than all pods"
}

# Before 1.37 the API server drops a StatefulSet's maxUnavailable.
_faults contains {"path": ["rollingUpdate", "maxUnavailable"], "text": text, "help": help} if {
	input._audit.type == "apps/StatefulSet"
	_is_rolling
	bound := json.marshal(_written.rollingUpdate.maxUnavailable)
	not regex.match(`^(null|[1-9]\d*|"0*([1-9]\d?|100)%")$`, bound)
	not view.not_known_yet($"{_written.rollingUpdate.maxUnavailable}")
	snapshot.kubernetes_minor() >= 37
	text := $"maxUnavailable may not be {bound}"
	help := "Use a number above 0, or a percentage from 1% to 100%."
}

_faults contains {"path": ["canary", "steps", i, "setCanaryScale"], "text": text, "help": help} if {
	input._audit.type == "argoproj.io/Rollout"
	not _written.canary.trafficRouting
	some i, step in _written.canary.steps
	step.setCanaryScale
	text := "setCanaryScale needs trafficRouting"
	help := "Add trafficRouting, or use setWeight."
}

_faults contains {"path": ["rollingUpdate", "rollingUpdateType"], "text": text, "help": help} if {
	_is_surging
	not surges_by_default
	text := "only v1alpha1 has the rollingUpdateType Surging"
	help := "Use Standard, and set maxSurge."
}

_is_surging if {
	input._audit.type == "apps.kruise.io/DaemonSet"
	_is_rolling
	_written.rollingUpdate.rollingUpdateType == "Surging"
}

# The DaemonSet's maxSurge is 1 and its maxUnavailable 0, unless they are written.
# https://github.com/openkruise/kruise/blob/07169cfac7b9/apis/apps/defaults/v1alpha1.go#L287
surges_by_default if {
	_is_surging
	inventory.by_id(input._audit.id).apiVersion == "apps.kruise.io/v1alpha1"
}

_at_most_all := {"apps/Deployment": ["maxUnavailable"], "apps/DaemonSet": ["maxSurge", "maxUnavailable"]}

# maxSurge and maxUnavailable, with the path of the mapping that holds them.
_bounds := object.union_n([_defaults, _written.rollingUpdate, {"path": ["rollingUpdate"]}]) if {
	input._audit.type in {"apps/Deployment", "apps/DaemonSet", "apps.kruise.io/DaemonSet"}
	_is_rolling
}

_bounds := object.union(_written.canary, {"path": ["canary"]}) if input._audit.type == "argoproj.io/Rollout"

# v1beta1 has them under rollingUpdate.
_bounds := object.union_n([_defaults, _written, object.get(_written, "rollingUpdate", {}), {"path": []}]) if {
	input._audit.type == "apps.kruise.io/CloneSet"
	not workload.item.spec.replicas == 0
}

default _defaults := {}

# Only these defaults can make a strategy invalid. A patch may get other values from its base.
_defaults := {"maxSurge": 0, "maxUnavailable": 1} if {
	input._audit.type == "apps/DaemonSet"
	fragment.whole
}

_defaults := {"maxSurge": 0} if {
	input._audit.type == "apps.kruise.io/CloneSet"
	_is_whole_kruise_workload
}

_defaults := {"maxSurge": 1, "maxUnavailable": 0} if {
	surges_by_default
	_is_whole_kruise_workload
}

_is_whole_kruise_workload if {
	workload.item.spec.selector
	not workload.item.may_be_patch
}

_is_zero(bound) if kube.scale(bound, 100, true) == 0

_is_set(bound) if kube.scale(bound, 100, true) > 0
