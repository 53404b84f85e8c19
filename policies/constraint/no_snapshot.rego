# METADATA
# title: There are constraints but no snapshot to check them against
# description: Only their paths and expressions were checked.
# custom:
#   level: warning
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: >-
#     Pass --snapshot with an AICR snapshot, or with the output of `kubectl get nodes -o yaml` and `kubectl version
#     -o yaml`.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: K8s.server.version, value: ">= 1.32"}
package audit.rules.constraint.no_snapshot

import data.audit.core.constraint.documents

# A chart's kubeVersion is Helm's to enforce, and is no reason to ask for a snapshot.
asking := [document | some document in documents.listed; document.kind != "Chart"]

target_findings contains finding if {
	documents.snapshots == []
	finding := {
		"at": documents.at(asking[0], ["kind"]),
		"message": sprintf("there is no cluster snapshot, so the constraints of %s are not evaluated", [whose]),
		"always": true,
	}
}

whose := asking[0].label if {
	count(asking) == 1
} else := sprintf("%d documents, starting with %s,", [count(asking), asking[0].label])
