# METADATA
# title: Declaration is invalid
# description: >-
#   A spec.consumption, a Reservation or the schema beside it cannot be compiled, or two documents disagree about
#   one kind. No object of that kind can be evaluated.
# custom:
#   level: error
#   hides: yield
#   needs: [audit.k8s.local/Reservation, cozystack.io/ApplicationDefinition]
#   help: Correct the declaration.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Reservation
#     metadata: {name: shard}
#     spec: {group: db.example.com, kind: Shard, resources: {cpu: "values.replicas *"}}
package audit.rules.reservation.invalid_declaration

import data.audit.core.reservation.declarations

target_findings contains finding(problem) if some problem in declarations.problems

target_findings contains finding(problem) if some problem in input._audit.cluster.reservation.schema_problems

finding(problem) := {
	"at": problem.at,
	"message": sprintf("%s is invalid: %s%s%s", [problem.document, step(problem), problem.detail, hint(problem)]),
	"related": object.get(problem, "related", []),
	# Its objects get no finding of their own, so this one is reported even in a snapshot.
	"always": _is_in_use(problem.type),
}

_is_in_use(type) if input._audit.cluster.reservation.kinds[type]

else := inventory.count(type) > 0

step(problem) := sprintf("%s %q: ", [problem.step.role, problem.step.name]) if problem.step

else := ""

hint(problem) := "; only a Reservation has sum(), not spec.consumption" if problem.name == "sum"

else := ""
