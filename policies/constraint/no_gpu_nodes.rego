# METADATA
# title: A node-set constraint finds no GPU nodes
# description: >-
#   A claim about every GPU node never passes for want of nodes. GPU nodes are those labelled
#   cloud.google.com/gke-accelerator on GKE and in alpha recipes, and nvidia.com/gpu.present=true otherwise.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: Take the snapshot while the GPU pool has nodes and they carry the label.
#   example: |
#     apiVersion: v1
#     kind: Node
#     metadata: {name: node-1, labels: {nvidia.com/gpu.present: "false"}}
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: NodeTopology.gpu-nodes.label, value: "!example.com/drain"}
package audit.rules.constraint.no_gpu_nodes

import data.audit.core.constraint.results
import data.audit.core.constraint.wording

target_findings contains wording.finding(result) if {
	some result in results.binding
	result.problem.code == "no-nodes"
}
