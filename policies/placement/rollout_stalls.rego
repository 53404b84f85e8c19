# METADATA
# title: A rollout would wait for ever for a node
# description: >-
#   The Deployment keeps its old pods until a new one is ready, and no node has room for that one. The default
#   maxUnavailable of 25% is 0 for up to 3 replicas. Three replicas that avoid each other on three nodes are the usual
#   case.
# custom:
#   level: warning
#   help: Set maxUnavailable to 1 or more, or leave room for one more pod.
#   needs: [nodes]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 2
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 2}}}]
#     ---
#     {apiVersion: v1, kind: Node, metadata: {name: worker}, status: {allocatable: {cpu: 4}}}
package audit.rules.placement.rollout_stalls

import data.audit.core.placement.verdicts
import data.audit.core.placement.wording

target_findings contains _finding(proof, $"that makes {wording.arithmetic(proof)}", wording.notes(proof)) if {
	some proof in _alone
}

target_findings contains _finding(proof, _squeeze(proof), []) if {
	_surging != []
	growing := [entry.id | some entry in _surging; not _alone[entry.id]]
	some proof in placement.squeezes(verdicts.scene, [entry.id | some entry in verdicts.fitting], growing)
}

_surging := [entry | verdicts.kind != "elastic"; some entry in verdicts.fitting; entry.surges_at]

_alone := {proof.workload: proof |
	some proof in placement.bounds(verdicts.scene, [{"workload": entry.id, "pods": entry.pods + 1, "rollout": true} |
		some entry in _surging
	])
}

_finding(proof, arithmetic, notes) := {
	"at": entry.surges_at,
	"message": $"a rollout of {entry.label} would stall: a new pod must start before an old one stops, and {arithmetic}",
	"notes": notes,
	"help": wording.help(proof, _remedy(proof)),
} if {
	entry := verdicts.workloads[proof.workload]
}

_remedy(proof) := "set maxUnavailable to 1, or give the term matchLabelKeys: [pod-template-hash]" if {
	proof.apart
	proof.reason == "anti-affinity"
} else := "set maxUnavailable to 1"

_squeeze(proof) := concat("", [
	$"it needs {wording.amount(proof.request, proof.resource)}, ",
	$"while the pods that must run on {wording.nodes_of(proof)} leave {proof.left}",
]) if {
	proof.size == "0"
} else := concat("", [
	$"there is room on {wording.nodes_of(proof)} for {wording.counted(proof.hold, `pod`)} ",
	$"of {wording.amount(proof.size, proof.resource)} or more, which is all taken",
])
