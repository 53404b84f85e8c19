# METADATA
# description: >-
#   For the object phase: the pod that the cluster will create from the workload, with defaults applied and sidecars
#   injected. All of it is undefined for any other object, and for a workload that cannot be read.
package audit.lib.pod

import data.audit.core.pod.effective
import data.audit.core.quota.counts

# [{"name", "role", "injected", "requests", "limits", "at"}]. The role is app, init or sidecar (a native one).
containers := [{
	"name": c.name,
	"role": c.role,
	"injected": "sidecar" in object.keys(c),
	"requests": c.requests,
	"limits": c.limits,
	"at": effective.at(c),
} |
	some c in all
] if {
	all := effective.containers
}

# The containers that SidecarSets inject.
sidecars := [c | some c in containers; c.injected] if containers

# What one pod is charged, by resource name.
requests := effective.resources.requests

limits := effective.resources.limits

# {"total", "ceiling", "peak"}: the number of pods in each figure. Undefined for a kind whose count is not known.
replicas := counts.pods if effective.containers
