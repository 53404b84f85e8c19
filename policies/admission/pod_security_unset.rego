# METADATA
# title: A pod leaves unset what its namespace's Pod Security level demands
# description: >-
#   The level `restricted` demands runAsNonRoot, a seccompProfile, allowPrivilegeEscalation set to false, and all
#   capabilities dropped. Many platforms fill those in with a mutating webhook. The target shows none, and without one
#   the API server refuses the pods.
# custom:
#   level: warning
#   help: >-
#     Set the fields. If a webhook that is kept elsewhere fills them in, turn this rule off; if the cluster has none,
#     raise it to error.
#   kinds: [workload]
#   needs: [secured]
#   example: |
#     apiVersion: v1
#     kind: Namespace
#     metadata:
#       name: shop
#       labels: {pod-security.kubernetes.io/enforce: restricted}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web, namespace: shop}
#     spec:
#       selector: {matchLabels: {app: web}}
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web}]
package audit.rules.admission.pod_security_unset

import data.audit.core.admission.pods
import data.audit.core.admission.security
import data.audit.core.admission.subject
import data.audit.core.pod.fragment
import data.audit.core.pod.workload

object_findings contains {"at": workload.at(["spec"]), "message": message, "notes": notes, "related": related} if {
	not input._audit.cluster.pod_security.shows_mutator
	security.refused
	not security.forbidden
	not fragment.partial
	message := concat("", [
		$`{subject.pods} will be refused by Pod Security "{security.enforced.name}" `,
		$"unless a webhook fills in what is unset: {security.reasons(security.refused)}{_blame}",
	])
	notes := [security.note(failure) | some failure in security.refused]
	related := security.related({c.sidecar.at | security.passes_alone; some c in pods.sidecars})
}

_blame := "; without its sidecars the pod would pass" if {
	security.passes_alone
} else := ""
