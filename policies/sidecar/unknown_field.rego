# METADATA
# title: A SidecarSet has a field that OpenKruise does not know
# description: >-
#   A strict client such as kubectl apply is refused. For any other the field is dropped, and that is how the sidecars
#   are sized here.
# custom:
#   level: error
#   help: >-
#     Correct the name. In v1beta1, select a namespace with namespaceSelector and the label
#     kubernetes.io/metadata.name.
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: web}}
#       namespace: shop
#       containers:
#         - name: proxy
#           image: proxy
package audit.rules.sidecar.unknown_field

import data.audit.core.place
import data.audit.core.view

target_findings contains {"at": place.key(view.at(each.item, field.path)), "message": message} if {
	some each in input._audit.cluster.sidecar.sets
	some field in _unknown(each)
	message := $"{each.item.label}: {field.field} is not a field of {each.item.apiVersion}{view.hint(field)}"
}

_unknown(each) := array.flatten([
	[odd | some odd in each.item.oddities; odd.code == "unknown-field"],
	[{"path": ["spec", "namespace"], "field": "spec.namespace", "want": ""} |
		each.item.spec.namespace
		not endswith(each.item.apiVersion, "/v1alpha1")
	],
	[{"path": array.concat(c.at.path, ["resourcePolicy"]), "field": "resourcePolicy", "want": "resourcesPolicy"} |
		some c in each.entries
		c.resourcePolicy
	],
])
