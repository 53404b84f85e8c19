# METADATA
# title: A cluster does not meet a constraint
# description: The snapshot's reading fails the constraint's expression, or a GPU node fails its label predicate.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: >-
#     Bring the cluster up to the constraint, or correct the constraint. With severity set to warning it only
#     advises.
#   example: |
#     serverVersion: {gitVersion: v1.31.9-eks-5d4a308}
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: K8s.server.version, value: ">= 1.32", remediation: Upgrade the control plane.}
package audit.rules.constraint.violated

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.results
import data.audit.core.constraint.wording

target_findings contains wording.finding(result) if {
	some result in results.binding
	result.status == "fail"
	documents.by_id[limits.entries[result.constraint].document].kind != "Chart"
}
