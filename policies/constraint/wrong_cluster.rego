# METADATA
# title: The recipes are for another cluster than the snapshot's
# description: >-
#   A resolved recipe is for another service, so none of its constraints is checked; or it is for another accelerator,
#   so passing them shows little; or none of the recipes applies to a snapshot.
# custom:
#   level: warning
#   needs: [recipe]
#   help: Give a snapshot of the cluster that the recipe is for, or state what it does not show with --criteria.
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
#     kind: RecipeResult
#     criteria: {service: gke}
#     constraints:
#       - {name: OS.release.ID, value: cos}
package audit.rules.constraint.wrong_cluster

import data.audit.core.constraint.criteria
import data.audit.core.constraint.documents
import data.audit.core.constraint.scope

target_findings contains finding if {
	some result in unused_results
	finding := {
		"at": documents.at(result, ["criteria", "service"]),
		"message": sprintf(
			"%s is for service %s and the cluster's is %s, so none of its constraints is checked",
			[result.label, documents.quoted(result.criteria.service), services],
		),
		"always": true,
	}
}

target_findings contains {"at": at, "subject": cluster.name, "message": message, "always": true} if {
	some cluster in documents.snapshots
	some id in scope.chosen[cluster.id]
	result := documents.by_id[id]
	result.kind == "RecipeResult"
	accelerator := criteria.known[cluster.id].accelerator
	criteria.wanted[id].accelerator != accelerator
	at := documents.at(result, ["criteria", "accelerator"])
	message := sprintf(
		"%s is for accelerator %s and that of snapshot %s is %s, so its constraints are those of another cluster",
		[result.label, documents.quoted(result.criteria.accelerator), cluster.name, documents.quoted(accelerator)],
	)
}

target_findings contains {"at": at, "subject": cluster.name, "message": message, "always": true} if {
	# Each of those has a finding already.
	recipes - {result.id | some result in unused_results} != set()
	some cluster in documents.snapshots
	scope.chosen[cluster.id] & recipes == set()
	at := documents.at(cluster, ["kind"])
	message := sprintf("none of the recipes applies to snapshot %s, which is of %s", [cluster.name, described(cluster)])
}

# The recipes that are meant for some kind of cluster. The base and the mixins are for any.
recipes contains document.id if {
	some document in documents.listed
	document.kind == "RecipeResult"
}

recipes contains overlay.id if {
	some overlay in documents.overlays
	overlay.name != "base"
	overlay.criteria
}

unused_results contains result if {
	some id in scope.unused
	result := documents.by_id[id]
	result.kind == "RecipeResult"
}

described(cluster) := concat(", ", [sprintf("%s %s", [key, documents.quoted(value)]) |
	some key in ["service", "accelerator", "os"]
	value := object.get(criteria.known[cluster.id], key, "unknown")
])

services := concat(" or ", {documents.quoted(cluster.service) | some cluster in criteria.known})
