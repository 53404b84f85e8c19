# METADATA
# title: A snapshot lacks the reading that a constraint needs
# description: What was not measured cannot pass, not even under !=.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints, kindless/Chart]
#   help: >-
#     Give a snapshot that has the reading. With kubectl that takes both `kubectl get nodes -o yaml` and `kubectl
#     version -o yaml`.
#   example: |
#     serverVersion: {gitVersion: v1.33.1}
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: OS.release.ID, value: "!= cos"}
package audit.rules.constraint.missing_reading

import data.audit.core.constraint.results
import data.audit.core.constraint.wording

target_findings contains wording.finding(result) if {
	some result in results.binding
	result.problem.code == "missing-reading"
}
