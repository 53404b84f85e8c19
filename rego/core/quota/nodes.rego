# METADATA
# description: The workload's pods against the Nodes among the inputs, each taken as empty.
package audit.core.quota.nodes

import data.audit.core.placement.pools
import data.audit.core.pod.container
import data.audit.core.pod.daemon
import data.audit.core.pod.effective
import data.audit.core.pod.workload

# A DaemonSet gets a pod on every matching node, whether or not it fits there: [total, ceiling].
daemon_pods := [daemon_placement.matching, object.get(daemon_placement, "most", daemon_placement.matching)] if {
	daemon_placement.matching
} else := [0, 0]

daemon_placement := pools.daemon_placement if {
	pools.stand_for_nodes
} else := kube.node_fit(workload.at(["spec"]), {"extra": {"tolerations": daemon.tolerations}}, {})

are_known if inventory.count("Node") > 0

are_known if pools.stand_for_nodes

# Why the API server will refuse what says where a DaemonSet runs. A value to come is not refused.
refused_placement := why if {
	daemon.per_node
	are_known
	why := daemon_placement.error
	not daemon_placement.to_come
}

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
	daemon.per_node
	small := fit.matching - fit.fitting
	small > 0
}

_shortage(node) := $"it requests {asked} of {node.resource}, and {node.node} has {node.allocatable}" if {
	asked := effective.resources.requests[node.resource]
}
