# METADATA
# title: The webhook skips the namespace of a pod that would match
# description: >-
#   OpenKruise's Helm chart exempts kube-system, kruise-system and namespaces labelled control-plane: openkruise.
# custom:
#   level: note
#   help: Move the workload if it needs the sidecar.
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
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web, namespace: kube-system}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.namespace_excluded

import data.audit.core.sidecar.matching

object_findings contains {"at": ["metadata", "namespace"], "subject": each.name, "message": message} if {
	input._audit.local.sidecar.excluded
	some each in matching.would_inject
	message := $"{input._audit.label} matches {each.item.label}, but OpenKruise injects nothing in its namespace"
}
