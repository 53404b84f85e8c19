# METADATA
# description: The pod before any webhook sees it, with the API server's and the LimitRanges' defaults.
package audit.core.pod.own

import data.audit.core.pod.container
import data.audit.core.pod.workload

# The second result leaves out those whose size an operator's declaration only assumes.
containers := [c | some c in _known; not c.name in workload.item.spec.assumed] if {
	lacks_assumed
} else := _known

# The real pod has those containers, so nothing follows from what this one is without them.
lacks_assumed if {
	input._audit.certain
	some c in _known
	c.name in workload.item.spec.assumed
}

_known := _defaulted if {
	workload.left_out == []
} else := [_without_unknown(c) | some c in _defaulted] if {
	_defaulted
}

_without_unknown(c) := container.without_unknown(c, written(c), requests, limits) if {
	steps := ["spec", c.list, c.index, "resources"]
	requests := workload.unknown_amounts(steps, "requests")
	limits := workload.unknown_amounts(steps, "limits")
}

_defaulted := [{
	"name": entry.name,
	"role": container.role(list, entry),
	"requests": container.requests(entry.resources),
	"limits": container.limits(entry.resources),
	"list": list,
	"index": index,
} |
	some list in ["initContainers", "containers"]
	some index, entry in spec[list]
] if {
	spec := workload.spec
}

none := {"requests": {}, "limits": {}}

# The pod's `resources` as written. Before 1.34 the API server drops them.
given_pod_level := workload.spec.resources if {
	workload.spec.resources
	snapshot.kubernetes_minor() >= 34
}

# From 1.37 the pod-level defaults come after admission, and so are in audit.core.pod.effective.
late_defaults if snapshot.kubernetes_minor() >= 37

pod_level := known_pod_level(_pod_level)

known_pod_level(sizes) := {kind: object.remove(by_name, pod_level_unknown[kind]) | some kind, by_name in sizes} if {
	workload.left_out != []
} else := sizes

# The pod-level amounts that are not known yet. Beside a limit, a missing request comes from it or from the containers.
pod_level_unknown := {"requests": requests | defaulted, "limits": limits} if {
	requests := workload.unknown_amounts(["spec", "resources"], "requests")
	limits := workload.unknown_amounts(["spec", "resources"], "limits")
	given := object.get(workload.spec, "resources", none)
	from_containers := {name | some c in containers; some name in c.unknown.requests} & object.keys(given.limits)
	defaulted := (limits | from_containers) - object.keys(given.requests)
}

has_pod_level if pod_level != none

has_pod_level if {
	workload.left_out != []
	pod_level_unknown != {"requests": set(), "limits": set()}
}

# Pod-level resources. Beside a limit, a missing request is what the containers request, or else that limit.
# Huge pages that only the containers name become such a limit first.
_pod_level := {"requests": requests, "limits": pod_limits} if {
	given_pod_level != none
	not late_defaults
	exact := kube.pod_resources(_before_limit_ranges, none, {}).requests
	asked := {name: quantity.round_up(amount) | some name, amount in exact}
	pages := {name: amount | some name, amount in asked; startswith(name, "hugepages-")}
	pod_limits := object.union(object.remove(pages, given_pod_level.requests), given_pod_level.limits)
	pod_limits != {}
	requests := object.union_n([pod_limits, object.filter(asked, ["cpu", "memory"]), given_pod_level.requests])
} else := {"requests": given_pod_level.requests, "limits": given_pod_level.limits} if {
	given_pod_level
} else := none

_before_limit_ranges := [{"role": c.role, "requests": object.union(_added(c, "limits"), _added(c, "requests"))} |
	some c in containers
]

# A template's quantities are rounded when it is stored. Those of a bare Pod are added up before they are rounded.
_added(c, kind) := object.filter(_unrounded.spec[c.list][c.index].resources[kind], written(c)[kind]) if {
	written(c)[kind] != {}
} else := written(c)[kind]

_unrounded := inventory.by_id(input._audit.id) if input._audit.type == "Pod"

# A container's resources as the manifest has them.
written(c) := workload.spec[c.list][c.index].resources
