# METADATA
# description: Whether the current object is an application, and what it reserves.
# custom:
#   needs: [application]
package audit.core.reservation.application

import data.audit.core.reservation.cozystack

# An application is a labelled HelmRelease, or else an object of a type in the index: one of Cozystack's group, or one
# that a Reservation names. The outcome is `{"amounts"}` or `{"failure"}`, and perhaps `remarks`.
fact := _evaluated(stored_type, ["spec", "values"]) if {
	stored_type
	not _also_given_as_object
} else := _evaluated(input._audit.type, ["spec"]) if {
	not stored_type
}

stored_type := cozystack.type_of(cozystack.labelled_kind(input.metadata.labels)) if {
	input._audit.type == "helm.toolkit.fluxcd.io/HelmRelease"
}

# An application that is given in both forms is one, and the object wins over the release that stores it.
_also_given_as_object if {
	prefix := input._audit.cluster.reservation.kinds[stored_type].prefix
	is_string(input.metadata.name)
	startswith(input.metadata.name, prefix)
	inventory.has(stored_type, input._audit.namespace, trim_prefix(input.metadata.name, prefix))
}

_evaluated(type, path) := {"type": type, "resource": input._audit.label, "values": values, "outcome": outcome} if {
	kind := input._audit.cluster.reservation.kinds[type]
	not kind.rendered_in[input._audit.namespace]
	values := {"object": input._audit.id, "path": path}
	outcome := follow(object.get(kind.versions, input.apiVersion, kind.plan), values)
}

follow(plan, values) := reservation.evaluate(plan.declaration, plan.schema, values) if {
	plan.declaration
} else := plan.outcome
