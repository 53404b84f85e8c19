# METADATA
# title: An expression fails for a pod
# description: >-
#   The trial run binds a number and a real pod binds a quantity, so an accepted expression can still fail. The
#   webhook then refuses the pod.
# custom:
#   level: error
#   rests_on_sizes: true
#   hides: object
#   help: Try the expression with `audit calc EXPR cpu=... memory=...`. Guard a subtraction with max(..., 0).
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
#             resourcesExpr: {requests: {cpu: cpu - 750m}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.evaluation_failed

import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains about.expression(evaluated, $"fails, and its pods will be refused: {why}") if {
	injection.failed
	some evaluated in injection.leaves
	why := evaluated.result.error
	not evaluated.result.overflow
}
