# METADATA
# title: A snapshot's node labels are malformed or ambiguous
# description: The entries of NodeTopology.label do not say for certain which node has which value.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: Take the snapshot again with a current AICR, and do not edit its label entries.
#   example: |
#     apiVersion: aicr.run/v1alpha2
#     kind: Snapshot
#     measurements:
#       - type: NodeTopology
#         subtypes:
#           - subtype: label
#             data: {nvidia.com/gpu.present: "true|gpu-1", zone.a: "a|gpu-1", zone.b: "b|gpu-1"}
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: NodeTopology.gpu-nodes.label, value: zone=a}
package audit.rules.constraint.corrupt_labels

import data.audit.core.constraint.results
import data.audit.core.constraint.wording

target_findings contains wording.finding(result) if {
	some result in results.binding
	result.problem.code == "corrupt-labels"
}
