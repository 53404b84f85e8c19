# METADATA
# title: An AICR recipe holds a semver range
# description: >-
#   AICR has no carets, tildes, wildcards, commas or hyphen ranges. It reads them as text or fails, so "!= 1.33.x"
#   holds on every cluster.
# custom:
#   level: error
#   needs: [recipe]
#   help: >-
#     Write the bounds out with a space between them, as in ">= 1.32 < 1.33", or move the constraint to a
#     Constraints document.
#   example: |
#     apiVersion: aicr.run/v1alpha2
#     kind: RecipeResult
#     constraints:
#       - {name: K8s.server.version, value: ">= 1.30, < 1.34"}
package audit.rules.constraint.range_in_recipe

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.static

target_findings contains static.finding(entry, entry.value_at, message) if {
	some id in static.range_in_recipe
	entry := limits.entries[id]
	message := sprintf(
		"the value %s of %s is a semver range, which AICR does not understand",
		[documents.quoted(entry.value), documents.quoted(entry.name)],
	)
}
