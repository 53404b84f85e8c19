# METADATA
# title: The workloads of a custom resource cannot be worked out
# description: >-
#   An expression in the workloads of the kind's Reservation failed on the object or gave the wrong type, or a limit on
#   cost or parts was reached. The object adds nothing to its namespace, whose sums are then a lower bound.
# custom:
#   level: warning
#   hides: object
#   needs: [audit.k8s.local/Part]
#   help: Correct the object, or the declaration if it is your own.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Reservation
#     metadata: {name: shard}
#     spec:
#       group: db.example.com
#       kind: Shard
#       workloads: [{replicas: values.replicas, template: values.template}]
#     ---
#     apiVersion: db.example.com/v1
#     kind: Shard
#     metadata: {name: orders, namespace: shop}
#     spec: {replicas: three, template: {spec: {containers: [{name: db}]}}}
package audit.rules.operator.evaluation_failed

namespace_findings contains _finding(each) if some each in operator.gaps(input.name)

# Those of cluster-scoped objects.
target_findings contains _finding(each) if some each in operator.gaps("")

_finding(each) := {"at": each.at, "message": each.message, "related": related} if {
	each.reason == "evaluation-failed"
	related := [{"location": at, "message": "the expression"} | some at in each.expressions]
}
