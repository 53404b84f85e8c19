# METADATA
# title: A constraint with severity warning is not met
# description: The constraint fails or cannot be decided. Its row keeps that status, but its author marked it as advice.
# custom:
#   level: warning
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: Bring the cluster up to the constraint, or give a snapshot from which it can be decided.
#   example: |
#     serverVersion: {gitVersion: v1.31.9}
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: K8s.server.version, value: ">= 1.32", severity: Warning}
package audit.rules.constraint.advisory

import data.audit.core.constraint.results
import data.audit.core.constraint.wording

target_findings contains wording.finding(result) if some result in results.advisory
