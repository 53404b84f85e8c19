# METADATA
# title: A constraint names a reading that does not exist
# description: >-
#   The path is not in AICR's catalog and no snapshot in the input has it. AICR refuses to load such a recipe.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: Correct the name, or give a snapshot that has the reading.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: OS.relase.ID, value: ubuntu}
package audit.rules.constraint.unknown_path

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.paths
import data.audit.core.constraint.static

target_findings contains static.finding(entry, entry.name_at, message) if {
	some id in static.unknown_path
	entry := limits.entries[id]
	message := sprintf("%s is not a known reading%s", [documents.quoted(entry.name), paths.hint(entry.name)])
}
