# METADATA
# title: An injected container requests more than its limit
# description: >-
#   After sizing and LimitRange defaults, the sidecar's request is above its limit, so the API server refuses the pod.
# custom:
#   level: error
#   help: Make the limit expression at least the request expression for every pod that it matches.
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
#             resourcesExpr: {requests: {cpu: cpu/2}, limits: {cpu: 100m}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {limits: {cpu: 500m}}}]
package audit.rules.sidecar.request_exceeds_limit

import data.audit.core.pod.effective
import data.audit.core.sidecar.about
import data.audit.core.sidecar.refusals

object_findings contains about.pods(effective.quantity_at(c, "requests", name), name, message) if {
	some [c, name] in refusals.above_limit
	message := concat("", [
		$`the pods of {input._audit.label} will be refused: sidecar "{c.sidecar.declared}" `,
		$"requests {c.requests[name]} of {name}, above its limit of {c.limits[name]}",
	])
}
