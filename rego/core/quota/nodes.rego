# METADATA
# description: The workload's pods against the Nodes among the inputs, each taken as empty.
package audit.core.quota.nodes

import data.audit.core.placement.pools
import data.audit.core.pod.container
import data.audit.core.pod.effective
import data.audit.core.pod.workload

is_daemon_set if input._audit.type in {"apps/DaemonSet", "apps.kruise.io/DaemonSet"}

is_daemon_set if {
	input._audit.type == "audit.k8s.local/Part"
	workload.item.spec.perNode
}

# A DaemonSet gets a pod on every matching node, whether or not it fits there.
daemon_pods := [daemon_placement.matching, object.get(daemon_placement, "most", daemon_placement.matching)] if {
	daemon_placement.matching
} else := [0, 0]

daemon_placement := pools.daemon_placement if {
	pools.stand_for_nodes
} else := kube.node_fit(workload.at(["spec"]), {"extra": {"tolerations": daemon_tolerations}}, {})

are_known if inventory.count("Node") > 0

are_known if pools.stand_for_nodes

# Why the API server will refuse what says where a DaemonSet runs. A value to come is not refused.
refused_placement := why if {
	is_daemon_set
	are_known
	why := daemon_placement.error
	not daemon_placement.to_come
}

# What the DaemonSet controller adds to its pods.
daemon_tolerations contains _toleration(name, "NoExecute") if some name in ["not-ready", "unreachable"]

daemon_tolerations contains _toleration(name, "NoSchedule") if {
	some name in ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"]
}

daemon_tolerations contains _toleration("network-unavailable", "NoSchedule") if workload.spec.hostNetwork == true

_toleration(name, effect) := {"key": $"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect}

# Where one pod could run once cordons and the node conditions have passed.
_fit := kube.node_fit(workload.at(["spec"]), {"extra": _scheduling, "tolerate": "node.kubernetes.io/"}, requests) if {
	requests := object.remove(effective.resources.requests, from_device_classes)
}

# A Node does not list the devices that a DeviceClass provides.
from_device_classes contains name if some name in input._audit.cluster.quota.device_classes

from_device_classes contains name if {
	some name, _ in effective.resources.requests
	container.names_device_class(name)
}

default _scheduling := {}

_scheduling := effective.runtime_class.scheduling

# Why no Node takes the pod. Undefined if one does.
no_node_fits := _trouble(_fit) if {
	not refused_placement
	not _fit.to_come == "pending"
}

_trouble(fit) := $"the nodes for {input._audit.label} cannot be worked out: {fit.error}" if {
	fit.error
} else := $"no node matches the selectors and tolerations of {input._audit.label}" if {
	fit.matching == 0
} else := $"no node has room for a pod of {input._audit.label}: {_shortage(fit.closest)}" if {
	fit.fitting == 0
} else := $"{input._audit.label} does not fit on {small} of its {fit.matching} nodes: {_shortage(fit.closest)}" if {
	is_daemon_set
	small := fit.matching - fit.fitting
	small > 0
}

_shortage(node) := $"it requests {asked} of {node.resource}, and {node.node} has {node.allocatable}" if {
	asked := effective.resources.requests[node.resource]
}
