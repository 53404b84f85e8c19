# METADATA
# description: The claims that the namespace's inputs hold, and how they stand in for those that a workload implies.
# custom:
#   needs: [PersistentVolumeClaim, resource.k8s.io/*]
package audit.core.quota.held

import data.audit.core.quota.claims
import data.audit.core.quota.owners
import data.audit.core.view

volume_claims := _charged("PersistentVolumeClaim")

device_claims := _charged("resource.k8s.io/ResourceClaim")

# The parts of a custom resource are charged for the claims that it has. One that cannot be read is still reported.
_charged(type) := [item | some item in view.applied(type); not _left_to_parts(item)]

_left_to_parts(item) if {
	item.covered
	true in {item.snapshot, item.problems == []}
}

_templates := shape.list("resource.k8s.io/ResourceClaimTemplate", input._audit.namespace)

# What one claim made from each template is charged.
device_templates := {item.name: object.union(claims.device_amounts(item.spec.spec), _one_claim) |
	some item in _templates
	item.problems == []
}

_one_claim := {"count/resourceclaims.resource.k8s.io": "1"}

items := array.flatten([volume_claims, device_claims, _templates])

# The ordinals of the claims named <stem>-<ordinal>, by stem.
numbered := pairs.group([[stem, to_number(ordinal)] |
	some item in volume_claims
	[[_, stem, ordinal]] := regex.find_all_string_submatch_n(`^(.*)-(0|[1-9]\d{0,9})$`, item.name, 1)
])

# The claims that a CloneSet or a Pod owns, by the <type>/<name> of the workload that is charged for it.
owned := pairs.group([[concat("/", [workload.type, workload.name]), item] |
	some item in array.concat(volume_claims, device_claims)
	item.owner.type in {"Pod", "apps.kruise.io/CloneSet"}
	workload := owners.charged_for(shape.get(item.owner.type, item.namespace, item.owner.name))
])
