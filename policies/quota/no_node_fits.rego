# METADATA
# title: No node can run this pod
# description: >-
#   None of the Nodes among the inputs both matches the pod's selectors and taints and is large enough for it, even
#   when empty; or, for a DaemonSet, some node that it runs on is too small. The pod stays Pending and is still
#   charged. A node pool that is scaled to zero may yet take it.
# custom:
#   level: warning
#   rests_on_sizes: true
#   help: Lower the pod's requests, correct its node selector or tolerations, or add a suitable node.
#   kinds: [workload]
#   needs: [Node]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 3}}}]
#     ---
#     {apiVersion: v1, kind: Node, metadata: {name: small}, status: {allocatable: {cpu: 2}}}
package audit.rules.quota.no_node_fits

import data.audit.core.pod.effective
import data.audit.core.pod.validity
import data.audit.core.pod.workload
import data.audit.core.quota.counts
import data.audit.core.quota.nodes

object_findings contains {"at": workload.at(["spec"]), "message": _trouble(nodes.fit)} if {
	counts.judged
	validity.valid
	not nodes.refused_placement
	not nodes.fit.to_come == "pending"
}

_trouble(fit) := $"the nodes for {input._audit.label} cannot be worked out: {fit.error}" if {
	fit.error
} else := $"no node matches the selectors and tolerations of {input._audit.label}" if {
	fit.matching == 0
} else := $"no node has room for a pod of {input._audit.label}: {_shortage(fit.closest)}" if {
	fit.fitting == 0
} else := $"{input._audit.label} does not fit on {small} of its {fit.matching} nodes: {_shortage(fit.closest)}" if {
	nodes.is_daemon_set
	small := fit.matching - fit.fitting
	small > 0
}

_shortage(node) := $"it requests {asked} of {node.resource}, and {node.node} has {node.allocatable}" if {
	asked := effective.resources.requests[node.resource]
}
