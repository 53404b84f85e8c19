# METADATA
# title: An overlay or mixin applies to no snapshot
# description: >-
#   Its criteria are for another cluster and no overlay that applies brings it in, so its constraints are not
#   evaluated.
# custom:
#   level: note
#   needs: [recipe]
#   help: If it is meant for this cluster, state what the snapshot does not show, as in --criteria accelerator=h100.
#   example: |
#     apiVersion: aicr.run/v1alpha2
#     kind: Snapshot
#     measurements:
#       - type: K8s
#         subtypes:
#           - subtype: node
#             data: {provider: eks}
#     ---
#     apiVersion: aicr.run/v1alpha2
#     kind: RecipeMetadata
#     metadata: {name: gke}
#     spec:
#       criteria: {service: gke}
package audit.rules.constraint.not_applicable

import data.audit.core.constraint.criteria
import data.audit.core.constraint.documents
import data.audit.core.constraint.scope

target_findings contains {"at": documents.at(document, ["spec", "criteria"]), "message": message} if {
	some id in scope.unused
	document := documents.by_id[id]
	document.kind != "RecipeResult"
	message := sprintf("%s applies to no snapshot: %s", [document.label, why(document)])
}

why(document) := concat("; ", {difference(document, key, cluster) |
	some id, cluster in criteria.known
	key := criteria.differences(document, id)[0]
}) if {
	document.criteria
} else := "no overlay that applies lists it among its mixins" if {
	document.kind == "RecipeMixin"
} else := "it has no criteria, and no overlay that applies is based on it"

difference(document, key, cluster) := sprintf(
	"it is for %s %s, not %s",
	[key, documents.quoted(document.criteria[key]), documents.quoted(cluster[key])],
) if {
	cluster[key]
} else := sprintf("it is for %s %s, and the cluster's is unknown", [key, documents.quoted(document.criteria[key])])
