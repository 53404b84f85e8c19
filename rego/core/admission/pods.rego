# METADATA
# description: The workload's pod in the forms that are held against the Pod Security Standards.
# custom:
#   needs: [secured]
package audit.core.admission.pods

import data.audit.core.place
import data.audit.core.pod.effective
import data.audit.core.pod.injectors
import data.audit.core.pod.workload

_lists := ["initContainers", "containers"]

_written := inventory.at(workload.at(["spec"]))

_metadata := {"annotations": annotations} if {
	annotations := inventory.at(workload.at(["metadata", "annotations"]))
} else := {}

# The pod without anything that is injected.
own := {"metadata": _metadata, "spec": object.union(_written, {"volumes": _own_volumes})} if {
	_claimed != set()
	is_array(_written.volumes)
} else := {"metadata": _metadata, "spec": _written}

_claimed contains claim.metadata.name if some claim in workload.item.spec.volumeClaimTemplates

# A StatefulSet's claim takes the place of the template's volume of that name.
# https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/statefulset/stateful_set_utils.go
_own_volumes := [_as_created(volume) | some volume in _written.volumes]

_as_created(volume) := {"name": volume.name, "persistentVolumeClaim": {}} if {
	volume.name in _claimed
} else := volume

# The containers of SidecarSets. Of the other injected ones only the sizes are known.
sidecars := [c | some c in injectors.sidecars; c.sidecar.injector == "kruise"]

admitted := own if {
	injectors.sidecars == []
} else := {"metadata": _metadata, "spec": object.union_n([own.spec, containers, _with_sidecar_volumes])} if {
	containers := {list: [_container(c) | some c in known] | some list, known in _containers}
}

_containers := {list: [c | some c in effective.containers; c.list == list; _is_known(c)] | some list in _lists}

_is_known(c) if not c.sidecar

_is_known(c) if c.sidecar.injector == "kruise"

_container(c) := object.union(inventory.at(effective.at(c)), {"name": c.name})

# With a placeholder for the pod's own volumes, the checks on volumes are off.
_with_sidecar_volumes := {"volumes": array.concat(_present_volumes, added)} if {
	added := [inventory.at(volume.at) | some volume in injectors.volumes]
	is_array(_present_volumes)
} else := {}

_present_volumes := own.spec.volumes if {
	own.spec.volumes != null
} else := []

# Where a field of the admitted pod was written.
at(path) := place.below(effective.at(_containers[path[1]][path[2]]), array.slice(path, 3, count(path))) if {
	path[1] in _lists
} else := place.below(volume.at, array.slice(path, 3, count(path))) if {
	path[1] == "volumes"
	volume := injectors.volumes[path[2] - count(_present_volumes)]
} else := workload.at(path)

# A pod with what `restricted` demands wherever it says nothing, as a platform's mutating webhook leaves it.
filled(template) := object.union(template, {"spec": object.union(containers, {"securityContext": context})}) if {
	context := _or_else(_field(template.spec, "securityContext", {}), {
		"runAsNonRoot": true,
		"seccompProfile": {"type": "RuntimeDefault"},
	})
	containers := {list: [_filled_container(c) | some c in written] |
		some list, written in object.filter(template.spec, _lists)
		is_array(written)
	}
}

_filled_container(c) := object.union(c, {"securityContext": object.union(context, {"capabilities": dropping})}) if {
	context := _or_else(_field(c, "securityContext", {}), {"allowPrivilegeEscalation": false})
	is_object(context)
	dropping := _dropping_all(_field(context, "capabilities", {}))
} else := c

_dropping_all(capabilities) := object.union(capabilities, {"drop": array.concat(dropped, ["ALL"])}) if {
	dropped := _field(capabilities, "drop", [])
	is_array(dropped)
} else := capabilities

# What is no mapping, such as a placeholder, stays as it is.
_or_else(given, defaults) := object.union(given, {key: _field(given, key, value) | some key, value in defaults}) if {
	is_object(given)
} else := given

_field(parent, key, unset) := parent[key] if {
	parent[key] != null
} else := unset if {
	is_object(parent)
}
