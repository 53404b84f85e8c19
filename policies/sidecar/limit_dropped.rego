# METADATA
# title: A sidecar does not get the limit that its policy gives
# description: >-
#   When any target container has no limit, OpenKruise skips the limit expression, even a constant. The sidecar is
#   then unlimited, or takes a LimitRange default.
# custom:
#   level: warning
#   help: Set that limit on every target container, or give the namespace a LimitRange default.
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
#             resourcesExpr: {limits: {cpu: 200m}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.limit_dropped

import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains about.pods(leaf.at, "", message) if {
	some evaluated in injection.leaves
	target := evaluated.unlimited
	leaf := evaluated.leaf
	message := concat("", [
		$`for {input._audit.label}, limits.{leaf.name} "{leaf.shown}" is skipped, `,
		$`as container "{target}" has no {leaf.name} limit`,
	])
}
