# METADATA
# title: A list of nodes that a constraint needs is partial
# description: The nodes that were left out could be the ones that break the constraint.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: Take the AICR snapshot without --max-nodes-per-entry, or list every Node with `kubectl get nodes -o yaml`.
#   example: |
#     apiVersion: aicr.run/v1alpha2
#     kind: Snapshot
#     measurements:
#       - type: NodeTopology
#         subtypes:
#           - subtype: label
#             data: {nvidia.com/gpu.present: "true|gpu-1", pool: "a|cpu-1 (+3 more)"}
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: NodeTopology.gpu-nodes.label, value: pool=a}
package audit.rules.constraint.truncated_nodes

import data.audit.core.constraint.results
import data.audit.core.constraint.wording

target_findings contains wording.finding(result) if {
	some result in results.binding
	result.problem.code == "truncated-nodes"
}
