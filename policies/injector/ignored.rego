# METADATA
# title: An injector passes over what the pod asks for
# description: >-
#   Linkerd, Dapr and the OpenTelemetry operator admit a pod whose annotations they cannot follow, and only log why. It
#   also fires for an Istio gateway whose image stays "auto" because Istio does not inject it.
# custom:
#   level: warning
#   help: Correct the annotation.
#   kinds: [workload]
#   needs: [dapr, istio, linkerd, opentelemetry]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata:
#           annotations: {linkerd.io/inject: "true"}
#         spec:
#           containers: [{name: app, image: web, resources: {limits: {cpu: 500m}}}]
package audit.rules.injector.ignored

import data.audit.core.injector.chain
import data.audit.core.pod.workload

object_findings contains _finding(input._audit.label, each) if {
	some each in chain.ignored
	each.at.object == workload.source.id
}

namespace_findings contains _finding($"Namespace/{input.name}", each) if {
	some fact in input.facts.injector
	some each in fact.ignored
}

_finding(label, each) := {"at": each.at, "message": $"{label}: {each.why}", "help": each.help}
