# METADATA
# title: Reservation is not used
# description: >-
#   The kind's definition has a spec.consumption, which is what the cluster enforces, so the Reservation is ignored.
# custom:
#   level: warning
#   needs: [audit.k8s.local/Reservation]
#   help: Remove the Reservation, or change the definition's spec.consumption.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Reservation
#     metadata: {name: ledger}
#     spec: {group: apps.cozystack.io, kind: Ledger, exempt: true}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: ledger}
#     spec:
#       application: {kind: Ledger}
#       consumption: {resources: {cpu: "1"}}
package audit.rules.reservation.shadowed_declaration

import data.audit.core.place
import data.audit.core.reservation.declarations

target_findings contains finding if {
	some type, documents in declarations.reservations
	definition := declarations.definitions[type][0]
	consumption := declarations.consumption(definition)
	some document in documents
	finding := {
		"at": place.of(document, ["spec", "kind"]),
		"message": sprintf("%s is ignored: %s has a spec.consumption", [document._audit.label, definition._audit.label]),
		"related": [{"location": consumption, "message": "the declaration that applies"}],
	}
}
