# METADATA
# title: A recipe, a Constraints document or a snapshot is malformed
# description: >-
#   A field has the wrong type or is unknown, a severity is neither error nor warning, bases form a cycle, a
#   profile's default is not among its values, or a mixin repeats a constraint of its chain.
# custom:
#   level: error
#   hides: object
#   needs: [recipe, audit.k8s.local/Constraints, kindless/Chart]
#   help: Correct the field. What depends on it is not checked until then.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: K8s.server.version, value: ">= 1.32", severity: fatal}
package audit.rules.constraint.invalid_document

import data.audit.core.constraint.chains
import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.static

target_findings contains finding(fault.at, fault.object, fault.detail) if {
	some sources in [documents.listed, documents.snapshots]
	some source in sources
	some fault in source.faults
}

target_findings contains finding(at, document.label, detail) if {
	some id in static.invalid_severity
	entry := limits.entries[id]
	document := documents.by_id[entry.document]
	at := documents.at(document, array.concat(entry.at.path, ["severity"]))
	detail := sprintf("severity must be error or warning, not %s", [documents.quoted(entry.severity)])
}

target_findings contains finding(documents.at(overlay, ["spec", "profile", "default"]), overlay.label, detail) if {
	some overlay in documents.overlays
	profile := overlay.profile
	not profile["default"] in profile.values
	detail := sprintf(
		"the profile's default %s is not among its values (%s)",
		[documents.quoted(profile["default"]), concat(", ", profile.values)],
	)
}

# A cycle is one mistake, reported on its first member by name.
target_findings contains finding(documents.at(overlay, ["spec", "base"]), overlay.label, detail) if {
	some overlay in documents.overlays
	chains.chain[overlay.id].cycle
	names := [documents.by_id[member].name | some member in chains.chain[overlay.id].members]
	overlay.name == min(names)
	detail := sprintf("its bases form a cycle: %s -> %s", [concat(" -> ", names), overlay.name])
}

target_findings contains finding(documents.at(overlay, ["spec", "base"]), overlay.label, detail) if {
	some overlay in documents.overlays
	chain := chains.chain[overlay.id]
	chain.cut
	detail := sprintf("its chain of bases is longer than the limit of %d overlays", [count(chain.members)])
}

target_findings contains object.union(finding(clash.at, documents.by_id[clash.at.object].label, detail), more) if {
	not limits.exceeded
	some clash in chains.clashes
	other := documents.by_id[clash.earlier.document]
	detail := sprintf(
		"the mixin %q repeats the constraint %s of %s, which AICR refuses",
		[documents.by_id[clash.entry.document].name, documents.quoted(clash.entry.name), other.label],
	)
	more := {
		"subject": concat(" ", [clash.entry.name, other.label]),
		"related": [{"location": entry.at, "message": "declared here"} | some entry in [clash.entry, clash.earlier]],
	}
}

# What cannot be read is reported even in a --snapshot.
finding(at, label, detail) := {"at": at, "message": sprintf("%s: %s", [label, detail]), "always": true}
