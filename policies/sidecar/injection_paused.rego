# METADATA
# title: A SidecarSet is paused
# description: New pods do not get its containers, and they are not in the figures.
# custom:
#   level: note
#   help: Audit with injectionStrategy.paused set to false before resuming it.
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: web}}
#       injectionStrategy: {paused: true}
#       containers:
#         - name: proxy
#           image: proxy
package audit.rules.sidecar.injection_paused

import data.audit.core.view

target_findings contains {"at": view.at(each.item, ["spec", "injectionStrategy", "paused"]), "message": message} if {
	some each in input._audit.cluster.sidecar.sets
	each.paused
	message := $"{each.item.label} is paused, so its sidecars are not counted"
}
