# METADATA
# description: Whether the current object is an application, and what it reserves.
# custom:
#   needs: [application]
package audit.core.reservation.application

import data.audit.core.reservation.cozystack
import data.audit.core.reservation.tenants

# An application is a labelled HelmRelease, or else an object of a type in the index: one of Cozystack's group, or one
# that a Reservation names. The outcome is `{"amounts"}` or `{"failure"}`, and perhaps `remarks`.
fact := _evaluated(stored_type, ["spec", "values"]) if {
	stored_type
	not _loses_to_object
} else := _evaluated(input._audit.type, ["spec"]) if {
	not stored_type
	not _loses_to_release
}

stored_type := cozystack.type_of(cozystack.labelled_kind(input.metadata.labels)) if {
	input._audit.type == "helm.toolkit.fluxcd.io/HelmRelease"
}

_loses_to_object if {
	prefix := input._audit.cluster.reservation.kinds[stored_type].prefix
	is_string(input.metadata.name)
	startswith(input.metadata.name, prefix)
	stored := inventory.get(stored_type, input._audit.namespace, trim_prefix(input.metadata.name, prefix))
	not cozystack.replaces(input, stored)
}

_loses_to_release if {
	input._audit.snapshot
	prefix := input._audit.cluster.reservation.kinds[input._audit.type].prefix
	release := inventory.get(cozystack.release_type, input._audit.namespace, $"{prefix}{input.metadata.name}")
	cozystack.type_of(cozystack.labelled_kind(release.metadata.labels)) == input._audit.type
	cozystack.replaces(release, input)
}

# A Tenant reserves nothing, but one whose name or budget is not known yet leaves its parent's sum in doubt.
_evaluated(type, path) := _fact(type, {"object": input._audit.id, "path": []}, {"failure": failure}) if {
	type == tenants.tenant_type
	failure := tenants.unknown(input, path)
} else := _fact(type, values, follow(object.get(kind.versions, input.apiVersion, kind.plan), values)) if {
	kind := input._audit.cluster.reservation.kinds[type]
	not kind.rendered_in[input._audit.namespace]
	values := {"object": input._audit.id, "path": path}
}

_fact(type, values, outcome) := {"type": type, "resource": input._audit.label, "values": values, "outcome": outcome}

follow(plan, values) := reservation.evaluate(plan.declaration, plan.schema, values) if {
	plan.declaration
} else := plan.outcome
