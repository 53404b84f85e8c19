# METADATA
# description: Whether the workload has a pod on each node, and what its controller then adds to the pod.
package audit.core.pod.daemon

import data.audit.core.pod.workload

per_node if input._audit.type in {"apps/DaemonSet", "apps.kruise.io/DaemonSet"}

per_node if {
	input._audit.type == "audit.k8s.local/Part"
	workload.item.spec.perNode
}

# https://kubernetes.io/docs/concepts/workloads/controllers/daemonset/#taints-and-tolerations
tolerations contains _toleration(name, "NoExecute") if some name in ["not-ready", "unreachable"]

tolerations contains _toleration(name, "NoSchedule") if {
	some name in ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"]
}

tolerations contains _toleration("network-unavailable", "NoSchedule") if workload.spec.hostNetwork == true

_toleration(name, effect) := {"key": $"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect}
