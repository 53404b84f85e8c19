# METADATA
# title: A SidecarSet selects no workload
# description: >-
#   It matches the labels of the pod template, not those of the workload. No pod among the inputs gets this sidecar.
# custom:
#   level: warning
#   help: >-
#     Compare the selector with spec.template.metadata.labels, and the namespace selector with the Namespace's labels.
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: shop}}
#       containers:
#         - name: proxy
#           image: proxy
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.selector_matches_nothing

import data.audit.core.view

target_findings contains {"at": view.at(each.item, ["spec", "selector"]), "message": message} if {
	input.facts.sidecar
	selected := union({fact.selected | some fact in input.facts.sidecar})
	some i, each in input._audit.cluster.sidecar.sets
	not each.paused
	not i in selected
	message := $"{each.item.label} selects none of the workloads"
}
