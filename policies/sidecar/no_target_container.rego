# METADATA
# title: A policy finds no container to size by
# description: >-
#   No container of a matched pod has a name that targetContainersNameRegex matches, so the webhook refuses the pod,
#   even if every expression is a constant.
# custom:
#   level: error
#   hides: object
#   help: Widen targetContainersNameRegex, or narrow the SidecarSet's selector.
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
#             targetContainersNameRegex: ^main$
#             resourcesExpr: {requests: {cpu: cpu/2}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.no_target_container

import data.audit.core.place
import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains about.pods(at, "", message) if {
	injection.failed
	some each in injection.sized
	each.targets == []
	at := place.below(each.sidecar.at, ["resourcesPolicy", "targetContainersNameRegex"])
	message := concat("", [
		$`the pods of {input._audit.label} will be refused: sidecar "{each.sidecar.declared}" has no target, as `,
		_why(each.sidecar.policy.regex),
	])
}

_why(pattern) := $`"{pattern}" matches none of {json.marshal([c.name | some c in injection.candidates])}` if {
	injection.candidates != []
} else := "every running container of the pod is one that a SidecarSet declares or has injected"
