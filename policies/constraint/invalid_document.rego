# METADATA
# title: A recipe, a Constraints document or a snapshot is malformed
# description: >-
#   A field has the wrong type or is unknown, a severity is neither error nor warning, bases form a cycle, a
#   profile's default is not among its values, or a mixin repeats a constraint of its chain.
# custom:
#   level: error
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
	detail := sprintf("the profile's default %s is not among its values (%s)", [
		documents.quoted(profile["default"]), concat(", ", profile.values),
	])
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
	some clash in clashes
	other := documents.by_id[clash.other]
	detail := sprintf("the mixin %q repeats the constraint %s of %s, which AICR refuses", [
		documents.by_id[clash.mixin].name, documents.quoted(clash.name), other.label,
	])
	more := {
		"subject": concat(" ", [clash.name, other.label]),
		"related": [{"location": entry.at, "message": "declared here"} |
			some id in [clash.mixin, clash.other]
			some entry in documents.by_id[id].constraints
			[entry.list, entry.name] == ["constraints", clash.name]
		],
	}
}

# Mixins only add: a name may be in no overlay of the chain, and in no other of its mixins.
clashes contains {"at": mixin.at, "mixin": mixin.id, "name": name, "other": other} if {
	not limits.exceeded
	some chain in chains.chain
	mixins := [mixin | some member in array.reverse(chain.members); some mixin in chains.own_mixins[member]]
	mixins != []
	holders := holders_by_name(array.concat(chain.members, [mixin.id | some mixin in mixins]))
	some mixin in mixins
	some name in chains.names[mixin.id]
	other := holders[name][0]
	other != mixin.id
}

holders_by_name(ids) := {name: holders |
	pairs := [[name, id] | some id in ids; some name in chains.names[id]]
	some name in {pair[0] | some pair in pairs}
	holders := [pair[1] | some pair in pairs; pair[0] == name]
}

# What cannot be read is reported even in a --snapshot.
finding(at, label, detail) := {"at": at, "message": sprintf("%s: %s", [label, detail]), "always": true}
