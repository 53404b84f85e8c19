# METADATA
# title: Sidecars do not fit in the pod's own resources
# description: >-
#   The pod sets spec.resources, and with the sidecars its containers ask for more than that. The API server refuses
#   it.
# custom:
#   level: error
#   rests_on_sizes: true
#   help: Raise the pod-level value to cover the sidecars.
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
#           resources: {requests: {cpu: 100m}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           resources: {requests: {cpu: 550m}}
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.pod_resources_exceeded

import data.audit.core.pod.own
import data.audit.core.pod.refusals
import data.audit.core.pod.workload

object_findings contains {"at": workload.at(["spec", "resources", each.kind, each.name]), "message": message} if {
	some each in refusals.above_pod_level
	message := concat("", [
		$"the pods of {input._audit.label} will be refused: with sidecars, {each.what} {each.amount} of {each.name}, ",
		$"above the pod's {own.pod_level[each.kind][each.name]}",
	])
}
