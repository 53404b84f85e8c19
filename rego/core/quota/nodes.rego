# METADATA
# description: The workload's pods against the Nodes among the inputs.
package audit.core.quota.nodes

import data.audit.core.pod.container
import data.audit.core.pod.effective
import data.audit.core.pod.workload

is_daemon_set if input._audit.type in {"apps/DaemonSet", "apps.kruise.io/DaemonSet"}

is_daemon_set if {
	input._audit.type == "audit.k8s.local/Part"
	workload.item.spec.perNode
}

# A DaemonSet gets a pod on every matching node, whether or not it fits there.
daemon_pods := daemon_placement.matching

daemon_placement := kube.node_fit(workload.at(["spec"]), {"extra": {"tolerations": _daemon_tolerations}}, {})

# Why the API server will refuse what says where a DaemonSet runs. A value to come is not refused.
refused_placement := why if {
	is_daemon_set
	inventory.count("Node") > 0
	why := daemon_placement.error
	not daemon_placement.to_come
}

# What the DaemonSet controller adds to its pods.
_daemon_tolerations contains _toleration(name, "NoExecute") if some name in ["not-ready", "unreachable"]

_daemon_tolerations contains _toleration(name, "NoSchedule") if {
	some name in ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"]
}

_daemon_tolerations contains _toleration("network-unavailable", "NoSchedule") if workload.spec.hostNetwork == true

_toleration(name, effect) := {"key": $"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect}

# Where one pod could run once cordons and the node conditions have passed.
fit := kube.node_fit(workload.at(["spec"]), {"extra": _scheduling, "tolerate": "node.kubernetes.io/"}, requests) if {
	requests := object.remove(effective.resources.requests, _from_device_classes)
}

# A Node does not list the devices that a DeviceClass provides.
_from_device_classes contains name if some name in input._audit.cluster.quota.device_classes

_from_device_classes contains name if {
	some name, _ in effective.resources.requests
	container.names_device_class(name)
}

default _scheduling := {}

_scheduling := effective.runtime_class.scheduling
