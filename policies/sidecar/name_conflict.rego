# METADATA
# title: Two SidecarSets could inject a container of one name
# description: >-
#   OpenKruise refuses a SidecarSet whose container name is already used by another, unless their selectors cannot
#   match the same pod.
# custom:
#   level: error
#   hides: object
#   help: Rename the container, or make the selectors disjoint.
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
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: edge}
#     spec:
#       selector: {matchLabels: {tier: edge}}
#       containers:
#         - name: proxy
#           image: proxy
package audit.rules.sidecar.name_conflict

import data.audit.core.place
import data.audit.core.view

target_findings contains {"at": place.below(conflict.entry.at, ["name"]), "message": message, "related": related} if {
	some conflict in input._audit.cluster.sidecar.conflicts
	message := concat("", [
		$`OpenKruise will refuse {conflict.set.item.label}: container "{conflict.entry.name}" `,
		$"is already in {conflict.holder.item.label}, whose selector overlaps",
	])
	related := [{"location": view.at(conflict.holder.item, ["spec", "selector"]), "message": "the other selector"}]
}
