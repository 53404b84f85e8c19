# METADATA
# title: An expression has a literal that the cluster reads as zero
# description: >-
#   OpenKruise silently takes a number with an unknown suffix, such as 200MB or 64mi, as 0. The sidecars are sized
#   with that 0, as they will be.
# custom:
#   level: error
#   help: Use one of the suffixes m, k, M, G, T, P, Ki, Mi, Gi, Ti or Pi.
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
#           resourcesPolicy:
#             targetContainersMode: sum
#             resourcesExpr: {requests: {memory: "max(memory/4, 200MB)"}}
package audit.rules.sidecar.malformed_literal

import data.audit.core.sidecar.validation

target_findings contains {"at": leaf.at, "subject": literal, "message": message} if {
	some item in input._audit.cluster.sidecar.items
	some c in validation.entries(item)
	some leaf in validation.leaves(c)
	some literal in kruise.trial(leaf.expr, leaf.name).malformed
	message := concat("", [
		$`{item.label}: "{literal}" in "{leaf.shown}" is not a number or a quantity, `,
		"and the cluster will read it as 0",
	])
}
