# METADATA
# title: A pod names a ServiceAccount or a class that is probably misspelt
# description: >-
#   No object of the target has the name, but one that no workload uses has a name that is one or two edits away.
#   Unless the cluster has the object from elsewhere, the API server refuses the pods.
# custom:
#   level: warning
#   help: Correct the name. If the object comes from elsewhere, pass it with --snapshot.
#   needs: [referring]
#   example: |
#     {apiVersion: v1, kind: ServiceAccount, metadata: {name: checkout}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       selector: {matchLabels: {app: web}}
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           serviceAccountName: chekcout
#           containers: [{name: app, image: web}]
package audit.rules.admission.misspelt_reference

import data.audit.core.admission.absences

target_findings contains absences.finding(reference, message) if {
	some reference in absences.found
	not absences.proof(reference)
	meant := absences.meant(reference)
	message := concat("", [
		$`{reference.pods} may be refused: {reference.kind} "{reference.name}" is not among the inputs; `,
		$`did you mean "{meant}", which no workload uses?`,
	])
}
