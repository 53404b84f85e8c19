# METADATA
# title: Whether these pods fit the nodes is not known
# description: >-
#   There is neither an assignment that holds the pods nor a proof that they stay Pending. The message says why. Such a
#   workload takes no room in the figures of the node pools. It also fires for a disruption budget that cannot be read.
# custom:
#   level: note
#   help: Check these pods by other means.
#   needs: [nodes]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: trainer}
#     spec:
#       template:
#         spec:
#           schedulerName: gang-scheduler
#           containers: [{name: app, image: trainer}]
#     ---
#     {apiVersion: v1, kind: Node, metadata: {name: worker}, status: {allocatable: {cpu: 4}}}
package audit.rules.placement.unknown

import data.audit.core.placement.budgets
import data.audit.core.placement.proofs
import data.audit.core.placement.verdicts
import data.audit.core.placement.wording
import data.audit.core.view

target_findings contains object.union(object.filter(cause, ["at", "help", "notes", "related"]), {"message": text}) if {
	some id, verdict in verdicts.of
	verdict.status == "unknown"
	entry := verdicts.workloads[id]
	cause := _cause(entry, verdict.reason)
	text := $"whether the pods of {entry.label} fit the nodes is not known: {cause.why}"
}

_cause(entry, _) := entry.unknown

_cause(entry, "autoscaler") := {
	"at": proofs.pod_spec(entry),
	"why": $"today's nodes do not hold them, but {verdicts.elastic_because}",
	"notes": [wording.arithmetic(proof) | proof := verdicts.shortfalls[entry.id]],
	"help": "Check that the nodes which can be added are of a kind and number that hold these pods.",
}

_cause(entry, "not-packed") := {
	"at": proofs.pod_spec(entry),
	"why": "no place was found for all of them, but nothing proves that there is none",
	"help": concat(" ", [
		"The nodes are nearly full, or the pods need what the search does not count on: preemption,",
		"a cordon or a passing taint to be lifted, or a pod that is not among the inputs.",
	]),
}

namespace_findings contains {"at": view.at(each.item, ["spec"]), "message": message, "help": help} if {
	budgets.judged
	some each in input._audit.local.placement.unreadable_budgets
	message := $"whether {each.item.label} blocks a drain is not known: {each.why}"
	help := "Correct the field, or give the variable a value."
}
