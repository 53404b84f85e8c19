# METADATA
# title: An injected container is outside the bounds of a LimitRange
# description: A LimitRange judges sidecars like any other container, and refuses the pod.
# custom:
#   level: error
#   help: Give the expression a floor or a cap, with max() or min().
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
#             resourcesExpr: {requests: {cpu: cpu/10}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     apiVersion: v1
#     kind: LimitRange
#     metadata: {name: bounds}
#     spec: {limits: [{type: Container, min: {cpu: 100m}}]}
package audit.rules.sidecar.limit_range_violation

import data.audit.core.pod.effective
import data.audit.core.pod.validity
import data.audit.core.quota.bounds
import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains object.union(finding, {"related": array.concat(finding.related, breach.related)}) if {
	input._audit.local.quota.limit_ranges != []
	some c in injection.sidecars
	some breach in bounds.breaches("Container", c)

	# After the loop, which finds nothing in most workloads.
	# regal ignore:non-loop-expression
	validity.valid
	message := $`the pods of {input._audit.label} will be refused: sidecar "{c.sidecar.declared}" {breach.text}`
	finding := about.pods(effective.quantity_at(c, breach.kind, breach.name), breach.subject, message)
}
