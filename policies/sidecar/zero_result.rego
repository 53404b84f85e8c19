# METADATA
# title: An expression gives zero
# description: >-
#   The sidecar is given 0, usually because the target containers request nothing. It reserves nothing, and is the
#   first to be starved or evicted.
# custom:
#   level: warning
#   help: Give the expression a floor, such as max(cpu/2, 50m).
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
#             resourcesExpr: {requests: {cpu: cpu/2}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {}}]
package audit.rules.sidecar.zero_result

import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains about.expression(evaluated, "gives 0") if {
	some evaluated in injection.results
	evaluated.result.value == "0"
}
