# METADATA
# title: A stated criterion has a value that no recipe names
# description: >-
#   A value in --criteria or in a target's criteria is probably misspelt. Every overlay that asks for that criterion is
#   skipped because of it.
# custom:
#   level: warning
#   needs: [recipe]
#   help: Correct the value in --criteria or in .audit.yaml.
#   example: |
#     # with --criteria intent=trainig
#     apiVersion: aicr.run/v1alpha2
#     kind: RecipeMetadata
#     metadata: {name: training}
#     spec:
#       criteria: {intent: training}
package audit.rules.constraint.unknown_criterion

import data.audit.catalog.constraint.criteria as catalog
import data.audit.core.constraint.criteria
import data.audit.core.constraint.documents

target_findings contains finding if {
	some key, value in criteria.stated
	key != "nodes"
	named := {asked[key] | some asked in criteria.wanted}
	not value in named
	not value in known[key]
	first := [document | some document in documents.listed; criteria.wanted[document.id][key]][0]
	finding := {
		"at": documents.at(first, array.concat(["spec" | first.kind != "RecipeResult"], ["criteria", key])),
		"message": sprintf(
			"the stated %s %s matches no recipe, so those that ask for one are skipped; they name %s",
			[key, documents.quoted(value), concat(", ", {documents.quoted(each) | some each in named})],
		),
		"subject": key,
		"always": true,
	}
}

known := object.union(catalog.values, {"accelerator": catalog.accelerators})
