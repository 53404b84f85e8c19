# METADATA
# title: An injected container is outside the bounds of a LimitRange
# description: A LimitRange judges sidecars like any other container, and refuses the pod.
# custom:
#   level: error
#   rests_on_sizes: true
#   help: Bring the sidecar's size within the bounds, or change the LimitRange.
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
import data.audit.core.pod.injectors
import data.audit.core.pod.validity
import data.audit.core.pod.wording
import data.audit.core.quota.bounds

object_findings contains object.union(finding, {"related": related, "help": _help(c, breach)}) if {
	input._audit.local.quota.limit_ranges != []
	some c in injectors.sidecars
	some breach in bounds.breaches("Container", c)

	# After the loop, which finds nothing in most workloads.
	# regal ignore:non-loop-expression
	validity.valid
	at := effective.quantity_at(c, breach.kind, breach.name)
	finding := wording.finding(c, at, breach.subject, $`sidecar "{wording.name(c)}" {breach.text}`)
	related := array.concat(finding.related, breach.related)
}

_help(c, _) := "Give the expression a floor or a cap, with max() or min()." if c.sidecar.set

_help(c, breach) := wording.help(c, {[breach.kind, breach.name]}) if not c.sidecar.set
