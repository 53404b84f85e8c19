# METADATA
# description: >-
#   For the object phase: the pod that the cluster will create from the workload, with defaults applied and sidecars
#   injected. All of it is undefined for any other object, and for a workload that cannot be read.
package audit.lib.pod

import data.audit.core.pod.effective
import data.audit.core.pod.workload
import data.audit.core.quota.counts

# [{"name", "role", "injected", "sidecar_set", "requests", "limits", "at"}]. The role is app, init or sidecar (a native
# one), and sidecar_set is "" unless the container is injected.
containers := [{
	"name": c.name,
	"role": c.role,
	"injected": "sidecar" in object.keys(c),
	"sidecar_set": object.get(c, ["sidecar", "set"], ""),
	"requests": c.requests,
	"limits": c.limits,
	"at": effective.at(c),
} |
	some c in effective.containers
] if {
	_known
}

# The containers that SidecarSets inject.
sidecars := [c | some c in containers; c.injected] if _known

# What one pod is charged, by resource name.
requests := effective.resources.requests if _known

limits := effective.resources.limits if _known

# {"total", "ceiling", "peak"}: the number of pods in each figure. Undefined for a kind whose count is not known.
replicas := counts.pods if _known

# The pod's spec as it was written, wherever the kind keeps it, and its place.
spec := object.get(_source, at.path, {})

at := workload.at(["spec"]) if _known

# One of the containers as it was written, in the workload or in its SidecarSet: its image, command and so on.
written(c) := object.get(inventory.by_id(c.at.object), c.at.path, {}) if {
	c.injected
} else := object.get(_source, c.at.path, {})

_source := input if {
	workload.source.id == input._audit.id
} else := inventory.get(workload.source.type, workload.source.namespace, workload.source.name)

_known if {
	object.get(input._audit, "workload", true)
	effective.containers
	effective.unknown == set()
}
