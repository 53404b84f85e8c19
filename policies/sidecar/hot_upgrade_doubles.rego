# METADATA
# title: A hot-upgrade sidecar is reserved twice
# description: >-
#   OpenKruise injects two copies of the container, each with the full resources, although only one works at a time.
# custom:
#   level: note
#   help: Leave room for both, or use ColdUpgrade.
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
#           upgradeStrategy: {upgradeType: HotUpgrade, hotUpgradeEmptyImage: empty}
#     ---
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.sidecar.hot_upgrade_doubles

import data.audit.core.place

target_findings contains {"at": place.below(at, ["upgradeStrategy", "upgradeType"]), "message": message} if {
	some at in union({fact.doubled | some fact in input.facts.sidecar})
	item := shape.read(at.object)
	name := object.get(item, at.path, {}).name
	message := $`{item.label} injects "{name}" twice, as "{name}-1" and "{name}-2", each with the full resources`
}
