# METADATA
# title: A resolved recipe is for another service than any snapshot
# description: None of its constraints is checked.
# custom:
#   level: warning
#   needs: [recipe]
#   help: Give a snapshot of the cluster that the recipe was resolved for.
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
	some id in scope.unused
	result := documents.by_id[id]
	result.kind == "RecipeResult"
	finding := {
		"at": documents.at(result, ["criteria", "service"]),
		"message": sprintf(
			"%s is for service %s and the cluster's is %s, so none of its constraints is checked",
			[result.label, documents.quoted(result.criteria.service), services],
		),
		"always": true,
	}
}

services := concat(" or ", {documents.quoted(cluster.service) | some cluster in criteria.known})
