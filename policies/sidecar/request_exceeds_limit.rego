# METADATA
# title: An injected container requests more than its limit
# description: >-
#   After sizing and LimitRange defaults, the sidecar's request is above its limit, so the API server refuses the pod.
# custom:
#   level: error
#   rests_on_sizes: true
#   help: Raise the sidecar's limit, or lower its request.
#   kinds: [workload]
#   needs: [injector]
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
import data.audit.core.pod.refusals
import data.audit.core.pod.wording

object_findings contains object.union(finding, {"help": help}) if {
	some [c, name] in refusals.above_limit
	message := $`sidecar "{wording.name(c)}" requests {c.requests[name]} of {name}, above its limit of {c.limits[name]}`
	finding := wording.finding(c, effective.quantity_at(c, "requests", name), name, message)
	help := _help(c, name)
}

_help(c, _) := "Make the limit expression at least the request expression for every pod that it matches." if {
	c.sidecar.set
}

_help(c, name) := wording.help(c, {["limits", name]}) if not c.sidecar.set
