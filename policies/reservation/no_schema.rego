# METADATA
# title: Custom resource is evaluated without its CRD
# description: >-
#   Without the CRD there are no defaults and no type check, so an expression that reads an omitted field fails.
# custom:
#   level: warning
#   needs: [audit.k8s.local/Reservation]
#   help: Pass the CRD with --snapshot.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Reservation
#     metadata: {name: shard}
#     spec: {group: db.example.com, kind: Shard, resources: {cpu: values.replicas}}
#     ---
#     apiVersion: db.example.com/v1
#     kind: Shard
#     metadata: {name: orders, namespace: shop}
#     spec: {replicas: 2}
package audit.rules.reservation.no_schema

import data.audit.core.place
import data.audit.core.reservation.declarations
import data.audit.core.unfetched

target_findings contains finding if {
	not unfetched.may_hold_definitions
	some type, kind in input._audit.cluster.reservation.kinds
	kind.plan.schema == null
	finding := {
		"at": place.of(declarations.reservations[type][0], ["spec", "kind"]),
		"message": sprintf("the CRD of %s is not among the inputs, so its objects are evaluated without defaults", [type]),
	}
}
