# METADATA
# title: Injection leaves two containers of one name
# description: >-
#   The sidecar's name is in the pod's other container list, or two SidecarSets inject it. The API server refuses the
#   pod.
# custom:
#   level: error
#   help: Rename the sidecar or the container.
#   kinds: [workload]
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: web}}
#       initContainers:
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
package audit.rules.sidecar.duplicate_container

import data.audit.core.place
import data.audit.core.sidecar.about
import data.audit.core.sidecar.refusals

object_findings contains about.pods(place.below(c.sidecar.at, ["name"]), c.name, message) if {
	some c in refusals.duplicates
	message := $`the pods of {input._audit.label} will be refused: they would have two containers named "{c.name}"`
}
