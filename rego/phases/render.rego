# METADATA
# description: What admission changes in a workload, for `audit render`.
# custom:
#   kinds: [workload]
package audit.phases.render

import data.audit.core.pod.effective
import data.audit.core.pod.injectors
import data.audit.core.pod.own
import data.audit.core.pod.workload

# A Rollout that borrows a template has none to change.
object_edits := edits if {
	workload.source.id == input._audit.id
	input._audit.type != "audit.k8s.local/Part"
	effective.containers
	edits := array.concat(
		[_edit(field, value) | some field, value in _changed],
		[{"path": array.concat(workload.path, ["metadata", "annotations", key]), "value": value} |
			some key, value in injectors.marks
		],
	)
}

# Of a container of the pod's own, only the resources are given. To copy the rest would double the cost of a render.
_edit(field, value) := {
	"path": array.concat(workload.path, ["spec", field]),
	"value": value,
	"over": [_written_index(c) | some c in effective.containers; c.list == field],
}

_written_index(c) := -1 if {
	c.sidecar
} else := c.index

_changed["containers"] := _containers("containers")

# The key is a field of a pod.
# regal ignore:prefer-snake-case
_changed["initContainers"] := containers if {
	containers := _containers("initContainers")
	containers != []
}

_changed["resources"] := _with_resources({}, effective.pod_level).resources if own.pod_level != own.none

_changed["overhead"] := effective.overhead if effective.overhead != {}

_changed["volumes"] := array.concat(present, sort(added)) if {
	added := {object.get(inventory.by_id(volume.at.object), volume.at.path, {}) | some volume in injectors.volumes}
	added != set()
	spec := object.get(inventory.by_id(input._audit.id), array.concat(workload.path, ["spec"]), {})
	present := [volume | some volume in spec.volumes]
}

_containers(list) := [_container(c) | some c in effective.containers; c.list == list]

_container(c) := _with_resources(object.union_n([{"image": "injected"}, _written(c), _identity(c)]), c) if {
	c.sidecar
} else := _with_resources({}, c)

_identity(c) := {"name": c.name, "restartPolicy": "Always"} if {
	c.role == "sidecar"
} else := {"name": c.name}

_written(c) := object.remove(object.get(inventory.by_id(at.object), at.path, {}), injectors.own_fields) if {
	at := c.sidecar.written
} else := {}

_with_resources(entry, sizes) := object.union(entry, {"resources": resources}) if {
	resources := {kind: sizes[kind] | some kind in ["requests", "limits"]; sizes[kind] != {}}
	resources != {}
} else := entry
