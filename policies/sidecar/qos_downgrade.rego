# METADATA
# title: A sidecar costs a pod its Guaranteed class
# description: >-
#   A pod is Guaranteed only if every container has cpu and memory limits equal to its requests. Without that it is
#   evicted sooner and loses exclusive CPUs.
# custom:
#   level: warning
#   help: Make the sidecar's requests equal to its limits.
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
#           resources: {requests: {cpu: 100m}}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {limits: {cpu: 1, memory: 1Gi}}}]
package audit.rules.sidecar.qos_downgrade

import data.audit.core.pod.own
import data.audit.core.sidecar.about
import data.audit.core.sidecar.injection

object_findings contains about.pods(c.sidecar.at, "", message) if {
	injection.sidecars
	every each in injection.before {
		_guaranteed(each)
	}

	# Pod-level resources decide the class by themselves. Few workloads get this far.
	# regal ignore:non-loop-expression
	own.pod_level == own.none
	some c in injection.sidecars
	not _guaranteed(c)
	message := $`sidecar "{c.sidecar.declared}" turns the Guaranteed pods of {input._audit.label} into Burstable ones`
}

_guaranteed(c) if {
	every name in ["cpu", "memory"] {
		quantity.compare(c.limits[name], c.requests[name]) == 0
		c.limits[name] != "0"
	}
}
