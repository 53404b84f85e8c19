# METADATA
# description: What an exported Pod is charged while a resize in place is not done.
# related_resources:
#   - https://github.com/kubernetes/component-helpers/blob/v0.34.3/resource/helpers.go
#   - https://github.com/kubernetes/component-helpers/blob/v0.37.2/resource/helpers.go
package audit.core.pod.resize

import data.audit.core.pod.effective
import data.audit.core.pod.workload

# The pod's requests and limits. Undefined unless some container has resources in its status.
# Kubernetes 1.34 takes the largest size of each container, and 1.37 that of the whole pod.
resources := _largest([_cost([_size(c, source) | some c in effective.containers]) | some source in _sources]) if {
	_statuses != {}
	snapshot.kubernetes_minor() >= 37
} else := _cost([_largest_size(c) | some c in effective.containers]) if {
	_statuses != {}
}

# By container name. Kubernetes keeps the last of several.
_statuses := {name: alike[count(alike) - 1] | some name, alike in pairs.group(_named_statuses)}

_named_statuses := [[status.name, status] |
	input._audit.type == "Pod"
	some list in ["initContainerStatuses", "containerStatuses"]
	some status in workload.item.status[list]
	status.resources
]

# The spec does not count once the kubelet has turned the resize down for good.
_sources := ["running", "allocated"] if {
	some condition in workload.item.status.conditions
	[condition.type, condition.reason] == ["PodResizePending", "Infeasible"]
} else := ["spec", "running", "allocated"]

_size(c, source) := {"role": c.role, "requests": _requests(status, source), "limits": limits} if {
	source != "spec"
	c.role != "init"
	status := _statuses[c.name]
	limits := object.get(status.resources, "limits", {})
} else := c

_requests(status, "running") := object.get(status.resources, "requests", {})

_requests(status, "allocated") := object.get(status, "allocatedResources", {})

_largest_size(c) := object.union({"role": c.role}, _largest([_size(c, source) | some source in _sources]))

_largest(sizes) := {kind: amounts.max([size[kind] | some size in sizes]) | some kind in ["requests", "limits"]}

_cost(containers) := kube.pod_resources(containers, effective.pod_level, effective.overhead)
