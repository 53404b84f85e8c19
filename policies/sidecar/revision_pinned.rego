# METADATA
# title: A SidecarSet injects a stored revision
# description: >-
#   With injectionStrategy.revision the cluster injects an older spec, which only it has. The sizes here are those of
#   the spec as written.
# custom:
#   level: warning
#   help: Remove the pin, or check the sizes of the pinned revision in the cluster.
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: web}}
#       injectionStrategy: {revision: {customVersion: v1}}
#       containers:
#         - name: proxy
#           image: proxy
package audit.rules.sidecar.revision_pinned

import data.audit.core.view

target_findings contains {"at": view.at(each.item, ["spec", "injectionStrategy", "revision"]), "message": message} if {
	some each in input._audit.cluster.sidecar.sets
	each.item.spec.injectionStrategy.revision
	message := $"{each.item.label} injects a stored revision, which may differ from the spec that was sized"
}
