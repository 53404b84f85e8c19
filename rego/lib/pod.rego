# METADATA
# description: >-
#   For the object phase: the pod that the cluster will create from the workload, with defaults applied and sidecars
#   injected. All of it is undefined for any other object, and for a workload that cannot be read.
package audit.lib.pod

import data.audit.core.pod.effective
import data.audit.core.pod.workload
import data.audit.core.quota.counts

# [{"name", "role", "injected", "injector", "sidecar_set", "assumed", "requests", "limits", "at"}]. The role is app,
# init or sidecar (a native one). injector is "" unless the container is injected, and sidecar_set unless by OpenKruise.
containers := [{
	"name": c.name,
	"role": c.role,
	"injected": "sidecar" in object.keys(c),
	"injector": object.get(c, ["sidecar", "injector"], ""),
	"assumed": _is_assumed(c),
	"sidecar_set": object.get(c, ["sidecar", "set"], ""),
	"requests": c.requests,
	"limits": c.limits,
	"at": effective.at(c),
} |
	some c in effective.containers
] if {
	_known
}

_is_assumed(c) if {
	c.sidecar.guess
} else := c.name in object.get(workload.item, ["spec", "assumed"], [])

# The containers that are injected.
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
# Undefined for one that another injector adds, of which only the size is known.
written(c) := object.get(_source, c.at.path, {}) if not c.injected

written(c) := object.get(inventory.by_id(c.at.object), c.at.path, {}) if {
	c.injected
	c.at in {each.sidecar.written | some each in effective.containers}
}

_source := input if {
	workload.source.id == input._audit.id
} else := inventory.get(workload.source.type, workload.source.namespace, workload.source.name)

_known if {
	object.get(input._audit, "workload", true)
	effective.containers
	effective.unknown == set()
}
