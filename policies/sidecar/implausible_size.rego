# METADATA
# title: An expression gives a size that suggests a missing unit
# description: >-
#   A bare number means cores or bytes. The result is under 1Mi of memory, or over 16 cores and more than the
#   containers that it is sized by.
# custom:
#   level: warning
#   help: >-
#     Add the unit: 100m, 128Mi.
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
#             resourcesExpr: {requests: {cpu: "max(cpu/2, 100)"}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.implausible_size

import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains about.expression(evaluated, $"gives {value} bytes") if {
	some evaluated in injection.results
	evaluated.leaf.name == "memory"
	value := evaluated.result.value
	quantity.compare(value, "1Mi") < 0
	value != "0"
}

object_findings contains about.expression(evaluated, $"gives {value} cores") if {
	some evaluated in injection.results
	evaluated.leaf.name == "cpu"
	value := evaluated.result.value
	quantity.compare(value, 16) > 0
	quantity.compare(value, evaluated.amount) > 0
}
