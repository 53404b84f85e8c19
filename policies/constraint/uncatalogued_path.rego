# METADATA
# title: A recipe uses a reading that AICR's catalog lacks
# description: >-
#   A snapshot has the reading, so it is checked here, but AICR v0.20 refuses to load a recipe with that path.
# custom:
#   level: warning
#   needs: [recipe]
#   help: Use a catalogued path, or move the constraint to a Constraints document.
#   example: |
#     apiVersion: aicr.run/v1alpha2
#     kind: Snapshot
#     measurements:
#       - type: GPU
#         subtypes:
#           - subtype: smi
#             data: {driver: 580.82.07}
#     ---
#     apiVersion: aicr.run/v1alpha2
#     kind: RecipeResult
#     constraints:
#       - {name: GPU.smi.driver, value: ">= 580"}
package audit.rules.constraint.uncatalogued_path

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.paths

target_findings contains {"at": entry.name_at, "message": message} if {
	some entry in limits.entries
	entry.name in paths.recorded
	document := documents.by_id[entry.document]
	documents.is_aicr(document)
	message := sprintf(
		"%s: %s is in a snapshot but not in AICR's catalog, so AICR would refuse the recipe",
		[document.label, documents.quoted(entry.name)],
	)
}
