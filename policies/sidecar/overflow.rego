# METADATA
# title: An expression overflows
# description: >-
#   A step leaves the range of 64-bit milli-units (about 8Pi) or is not finite, so the size that the cluster computes
#   is arbitrary. The pod is counted without its sidecars.
# custom:
#   level: error
#   rests_on_sizes: true
#   hides: object
#   help: Scale the expression down, and avoid large negative intermediate values.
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
#             resourcesExpr: {requests: {cpu: cpu*1e20}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.overflow

import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains about.expression(evaluated, "overflows, so the cluster's result is arbitrary") if {
	injection.failed
	some evaluated in injection.leaves
	evaluated.result.overflow
	not evaluated.leaf.overflows
}

# Reported once if it needs no pod to overflow.
target_findings contains {"at": leaf.at, "message": $`{each.item.label}: "{leaf.shown}" overflows`} if {
	some each in input._audit.cluster.sidecar.sets
	some sidecar in each.sidecars
	some leaf in sidecar.policy.leaves
	leaf.overflows
}
