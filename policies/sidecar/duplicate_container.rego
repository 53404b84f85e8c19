# METADATA
# title: Injection leaves two containers of one name
# description: >-
#   The pod has a container of the sidecar's name that the injector does not replace, or two inject it. The API server
#   refuses the pod.
# custom:
#   level: error
#   rests_on_sizes: true
#   help: Rename the sidecar or the container.
#   kinds: [workload]
#   needs: [injector]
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

import data.audit.core.pod.effective
import data.audit.core.pod.refusals
import data.audit.core.pod.wording

object_findings contains wording.finding(c, effective.field_at(c, "name"), c.name, message) if {
	some c in refusals.duplicates
	message := $`they would have two containers named "{c.name}"`
}
