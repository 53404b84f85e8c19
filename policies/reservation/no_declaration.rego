# METADATA
# title: Nothing declares what a kind reserves
# description: >-
#   The kind is neither exempt nor has any resources declared, so its applications would escape their tenant's
#   budget.
# custom:
#   level: error
#   hides: object
#   needs: [application]
#   help: >-
#     Add spec.consumption to the kind's definition, or write a Reservation for it. Use exempt if it reserves
#     nothing.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Ledger
#     metadata: {name: books, namespace: tenant-acme}
#     spec: {}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: ledger}
#     spec: {application: {kind: Ledger}}
package audit.rules.reservation.no_declaration

import data.audit.core.reservation.sums

namespace_findings contains {"at": failure.at, "message": message} if {
	some failure in sums.failures
	failure.code == "no-declaration"
	type := failure.application.type
	message := $"{failure.subject} cannot be evaluated: nothing declares what {type} reserves, or exempts it"
}
