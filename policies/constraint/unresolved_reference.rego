# METADATA
# title: An overlay names a base or mixin that is not in the input
# description: The overlay applies to a snapshot, but the constraints that it would inherit are not checked.
# custom:
#   level: warning
#   needs: [recipe]
#   help: Add the file that defines it to the input, or correct the name.
#   example: |
#     serverVersion: {gitVersion: v1.33.1}
#     ---
#     apiVersion: aicr.run/v1alpha2
#     kind: RecipeMetadata
#     metadata: {name: training}
#     spec:
#       criteria: {intent: training}
#       mixins: [os-ubuntu]
package audit.rules.constraint.unresolved_reference

import data.audit.core.constraint.chains
import data.audit.core.constraint.documents
import data.audit.core.constraint.scope

target_findings contains finding(overlay, ["spec", "base"], "base", overlay.base) if {
	some overlay in applying
	chains.has_base(overlay)
	not chains.resolve(overlay, "RecipeMetadata", overlay.base)
}

target_findings contains finding(overlay, ["spec", "mixins", i], "mixin", name) if {
	some overlay in applying
	some i, name in overlay.mixins
	name != ""
	not chains.resolve(overlay, "RecipeMixin", name)
}

applying := [overlay | some overlay in documents.overlays; overlay.id in scope.used]

finding(overlay, path, role, name) := {
	"at": documents.at(overlay, path),
	"message": sprintf(
		"%s names the %s %s, which is not in the input, so its constraints are not checked",
		[overlay.label, role, documents.quoted(name)],
	),
	"always": true,
}
