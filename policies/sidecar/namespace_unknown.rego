# METADATA
# title: A match depends on a Namespace that is not among the inputs
# description: >-
#   The namespaceSelector reads labels of a namespace whose manifest is missing. It is taken to have only the label
#   with its name, so sidecars may be missing from the figures, or be there wrongly. The same holds when a label that
#   it compares is a placeholder.
# custom:
#   level: warning
#   help: Add the Namespace to the inputs, or pass it with --snapshot.
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: web}}
#       namespaceSelector: {matchLabels: {tier: production}}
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
package audit.rules.sidecar.namespace_unknown

import data.audit.core.view

namespace_findings contains {
	"at": view.at(each.item, ["spec", "namespaceSelector"]),
	"subject": input.name,
	"always": true,
	"message": concat("", [
		$`whether {each.item.label} injects in namespace "{input.name}" `,
		"depends on labels that the inputs do not show",
	]),
} if {
	not input._audit.local.sidecar.excluded
	some i in {index | some fact in input.facts.sidecar; some index in fact.by_labels}
	each := input._audit.cluster.sidecar.sets[i]
	not each.paused
	each.name_selector != each.namespace_selector
	_in_doubt(each)
	selector.matches(each.name_selector, {"kubernetes.io/metadata.name": input.name})
}

_in_doubt(_) if not inventory.has("Namespace", "", input.name)

_in_doubt(each) if {
	some key in each.compared_namespace_labels
	contains(shape.get("Namespace", "", input.name).metadata.labels[key], "${")
}

_in_doubt(_) if view.unknown_at(shape.get("Namespace", "", input.name), ["metadata", "labels"])
