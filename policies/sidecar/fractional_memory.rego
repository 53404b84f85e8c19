# METADATA
# title: An expression gives a fraction of a byte
# description: >-
#   Memory is cut to thousandths of a byte, not to bytes. The cluster accepts the value with a warning, and tools show
#   it in an unreadable form.
# custom:
#   level: warning
#   help: Use a share that divides evenly, such as 25% or memory/8.
#   kinds: [workload]
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: web}}
#       containers:
#         - name: proxy
#           image: proxy
#           resourcesPolicy:
#             targetContainersMode: sum
#             resourcesExpr: {requests: {memory: memory*10%}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {memory: 512Mi}}}]
package audit.rules.sidecar.fractional_memory

import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains about.expression(evaluated, $"gives {value}, which is not a whole number of bytes") if {
	some evaluated in injection.results
	evaluated.leaf.name == "memory"
	value := evaluated.result.value
	not quantity.is_whole(value)
}
