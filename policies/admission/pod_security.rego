# METADATA
# title: A pod asks for what its namespace's Pod Security level forbids
# description: >-
#   The workload applies, and the API server then refuses each of its pods. The level is the Namespace's label
#   `pod-security.kubernetes.io/enforce`, and the checks are the API server's own.
# custom:
#   level: error
#   help: Remove the setting, or run the workload in a namespace whose level allows it.
#   kinds: [workload]
#   needs: [secured]
#   example: |
#     apiVersion: v1
#     kind: Namespace
#     metadata:
#       name: shop
#       labels: {pod-security.kubernetes.io/enforce: baseline}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web, namespace: shop}
#     spec:
#       selector: {matchLabels: {app: web}}
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, securityContext: {privileged: true}}]
package audit.rules.admission.pod_security

import data.audit.core.admission.pods
import data.audit.core.admission.security
import data.audit.core.admission.subject
import data.audit.core.pod.workload

object_findings contains {"at": security.at, "message": message, "notes": notes, "related": related} if {
	security.forbidden
	message := concat("", [
		$`{subject.pods} will be refused by Pod Security "{security.enforced.name}": `,
		$"{security.reasons(security.forbidden)}{_blame}",
	])
	notes := array.concat([security.note(failure) | some failure in security.forbidden], _unset)
	related := security.related(_injected)
}

_blame := "; without its sidecars the pod would pass" if {
	security.passes_alone
} else := "; without its sidecars the pod would pass, once its unset fields are filled in" if {
	pods.sidecars != []
	not security.failures(pods.filled(pods.own))
} else := ""

_unset := [$"and unless a webhook fills it in, {security.note(failure)}" |
	not input._audit.cluster.pod_security.shows_mutator
	some failure in security.refused
	not security.note(failure) in {security.note(each) | some each in security.forbidden}
]

# The sidecars' forbidden values, or else the sidecars themselves if they are to blame.
_injected := places if {
	places := {at | some at in security.offending; at.object != workload.source.id}
	places != set()
} else := {c.sidecar.at | _blame != ""; some c in pods.sidecars}
