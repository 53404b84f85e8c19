# METADATA
# title: A sidecar overwrites one of the pod's containers
# description: >-
#   A sidecar with the name of a container in the same list replaces it whole: image, command and resources.
# custom:
#   level: warning
#   help: Rename one of them, unless the replacement is intended.
#   kinds: [workload]
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: web}}
#       containers:
#         - name: app
#           image: proxy
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.container_replaced

import data.audit.core.place
import data.audit.core.pod.effective
import data.audit.core.sidecar.injection

object_findings contains {"at": at, "message": message, "related": related} if {
	some i, replacement in injection.replacements
	c := injection.before[i]
	at := effective.field_at(c, "name")
	message := concat("", [
		$`container "{c.name}" of {input._audit.label} `,
		$`is replaced by the one of SidecarSet/{replacement.sidecar.set}`,
	])
	related := [{"location": place.below(replacement.sidecar.at, ["name"]), "message": "the sidecar"}]
}
