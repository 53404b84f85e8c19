# METADATA
# title: No node can run this pod
# description: >-
#   None of the Nodes among the inputs both matches the pod's selectors and taints and is large enough for it, even
#   when empty; or, for a DaemonSet, some node that it runs on is too small. The pod stays Pending and is still
#   charged. A node pool that is scaled to zero may yet take it. In a target with `nodePools`,
#   `placement/unschedulable` takes its place.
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

import data.audit.core.pod.validity
import data.audit.core.pod.workload
import data.audit.core.quota.counts
import data.audit.core.quota.nodes

object_findings contains {"at": workload.at(["spec"]), "message": nodes.no_node_fits} if {
	not input._audit.snapshot
	not input._audit.cluster.placement.declared
	counts.judged
	validity.valid
}
