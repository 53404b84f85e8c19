# METADATA
# title: Application cannot be evaluated
# description: >-
#   An expression of the declaration failed on the application's values: a field is missing, a quantity is malformed
#   or negative, the sizing is one that the chart refuses, or a limit was reached. The application adds nothing to
#   its namespace, whose sum is then a lower bound.
# custom:
#   level: error
#   hides: object
#   needs: [application]
#   help: Correct the values, or the declaration if it is your own.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: VMDisk
#     metadata: {name: data, namespace: tenant-acme}
#     spec: {storage: 4GB}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: vmdisk}
#     spec: {application: {kind: VMDisk}}
package audit.rules.reservation.evaluation_failed

import data.audit.core.place
import data.audit.core.reservation.sums

namespace_findings contains finding if {
	some failure in sums.failures
	not failure.code in claimed
	finding := {
		"at": failure.application.values,
		"message": sprintf("%s cannot be evaluated: %s", [failure.subject, sums.cause(failure)]),
		"related": array.concat(
			[{"location": failure.at, "message": "the value"} | failure.spot.path],
			[{"location": at, "message": "the expression"} | at := expression(failure)],
		),
	}
}

# Undefined for a built-in declaration, which is in no file of the user's.
expression(failure) := place.below(kind.declaration, failure.step.path) if {
	kind := input._audit.cluster.reservation.kinds[failure.application.type]
}

# The failures that other rules report.
claimed := {
	"invalid-declaration", "invalid-values", "no-declaration", "no-definition",
	"pending", "unknown-instance-type", "unknown-preset", "unresolved",
}

object_findings contains {"at": ["kind"], "message": message} if {
	input._audit.namespace == ""
	kind := input._audit.cluster.reservation.kinds[input._audit.type]
	not kind.plan.exempt
	message := sprintf("%s is cluster-scoped, so no namespace can be charged for what it reserves", [input._audit.label])
}
