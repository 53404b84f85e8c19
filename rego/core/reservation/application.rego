# METADATA
# description: Whether the current object is an application, and what it reserves.
# custom:
#   needs: [application]
package audit.core.reservation.application

import data.audit.core.reservation.cozystack

kinds := input._audit.cluster.reservation.kinds

# An application is a labelled HelmRelease, an object of Cozystack's group, or one whose type a Reservation names.
# `values` and `kind_at` are places, and `name` is what messages call it.
current := {
	"type": cozystack.type_of(kind),
	"name": input._audit.label,
	"stored": true,
	"release": object.get(input.metadata, "name", ""),
	"values": {"object": input._audit.id, "path": ["spec", "values"]},
	"kind_at": {"object": input._audit.id, "path": ["metadata", "labels", cozystack.kind_label]},
} if {
	input._audit.type == cozystack.release_type
	kind := cozystack.labelled_kind(input.metadata.labels)
} else := {
	"type": input._audit.type,
	"name": input._audit.label,
	"release": sprintf("%s%v", [object.get(kind, "prefix", ""), object.get(input, ["metadata", "name"], "")]),
	"values": {"object": input._audit.id, "path": ["spec"]},
	"kind_at": {"object": input._audit.id, "path": ["kind"]},
} if {
	kind := kinds[input._audit.type]
}

plan := object.get(kinds[current.type], ["versions", input.apiVersion], kinds[current.type].plan)

# `{"amounts"}` or `{"failure"}`, and perhaps `remarks`.
outcome(how, values) := how.outcome if how.outcome

else := reservation.evaluate(how.declaration, how.schema, values)

fact := {"application": current, "outcome": outcome(plan, current.values)}
