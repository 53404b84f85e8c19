# METADATA
# description: Whether the current object is an application, and what it reserves.
# custom:
#   needs: [application]
package audit.core.reservation.application

import data.audit.core.reservation.cozystack

import input._audit.cluster.reservation as index

# An application is a labelled HelmRelease, an object of Cozystack's group, or one whose type a Reservation names.
# Its type is undefined for any other object.
type := stored_type if {
	stored_type
} else := input._audit.type if {
	index.kinds[input._audit.type]
}

stored_type := cozystack.type_of(cozystack.labelled_kind(input.metadata.labels)) if {
	input._audit.type == "helm.toolkit.fluxcd.io/HelmRelease"
}

# An application that is given in both forms is one, and the object wins over the release that stores it.
replaced if {
	prefix := index.kinds[stored_type].prefix
	is_string(input.metadata.name)
	startswith(input.metadata.name, prefix)
	inventory.has(stored_type, input._audit.namespace, trim_prefix(input.metadata.name, prefix))
}

replaced if {
	type == "apps.cozystack.io/ComputePlane"
	index.rendered_planes[input._audit.namespace]
}

# The outcome is `{"amounts"}` or `{"failure"}`, and perhaps `remarks`.
fact := {"type": type, "resource": input._audit.label, "values": values, "outcome": outcome} if {
	type
	not replaced
	values := {"object": input._audit.id, "path": values_path}
	outcome := follow(plan, values)
}

plan := versioned if {
	versioned := index.kinds[type].versions[input.apiVersion]
} else := index.kinds[type].plan

values_path := ["spec", "values"] if stored_type

else := ["spec"]

follow(how, values) := reservation.evaluate(how.declaration, how.schema, values) if {
	how.declaration
} else := how.outcome
