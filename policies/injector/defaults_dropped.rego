# METADATA
# title: An annotation leaves Istio's proxy without a limit
# description: >-
#   Any one of Istio's four size annotations discards all the configured resources, so a pod that sets only a request
#   gets a proxy with no limit.
# custom:
#   level: note
#   help: Set sidecar.istio.io/proxyCPULimit and sidecar.istio.io/proxyMemoryLimit too, if you want the limits.
#   kinds: [workload]
#   needs: [istio]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata:
#           labels: {sidecar.istio.io/inject: "true"}
#           annotations: {sidecar.istio.io/proxyCPU: 50m}
#         spec:
#           containers: [{name: app, image: web, resources: {limits: {cpu: 500m}}}]
package audit.rules.injector.defaults_dropped

import data.audit.core.injector.istio
import data.audit.core.pod.injectors

object_findings contains {"at": istio.dropped.at, "message": message} if {
	istio.dropped
	injectors.containers
	limits := concat(" or ", [$"{name} limit ({amount})" | some name, amount in istio.dropped.limits])
	message := $"with this annotation, the proxy of {input._audit.label} does not get Istio's {limits}"
}
