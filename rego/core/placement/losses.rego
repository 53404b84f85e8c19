# METADATA
# description: What the loss of a node or a zone does to the workloads that fit.
# custom:
#   needs: [nodes]
package audit.core.placement.losses

import data.audit.core.placement.proofs
import data.audit.core.placement.verdicts
import data.audit.core.placement.wording

# Each test is a pass over all workloads.
_most_tested := 100

of_nodes := _findings([loss | some loss in _all; loss.node]) if input._audit.cluster.placement.nodes >= 2

of_zones := _findings(zones) if {
	zones := [loss | some loss in _all; loss.zone]
	count(zones) >= 2
}

_all := placement.losses() if {
	verdicts.kind != "elastic"
	_ids != []
}

_ids := [entry.id | some entry in verdicts.fitting]

_findings(losses) := {_finding(damage, verdicts.workloads[damage.workload]) |
	losses != []
	some damage in placement.damages(verdicts.scene, _ids, array.slice(losses, 0, _most_tested))
}

_finding(damage, entry) := object.union(_proof(damage, entry, _without(damage.loss, damage.lost)), {
	"at": proofs.count_at(entry),
	"subject": object.get(damage.loss, "zone", object.get(damage.loss, "pool", "")),
	"overrun": proofs.overrun(damage.pods, damage.pods - damage.pending),
})

_without(loss, nodes) := $"without zone {json.marshal(loss.zone)} and its {wording.counted(nodes, `node`)}" if {
	loss.zone
} else := $"without {loss.node}, the largest node of pool {json.marshal(loss.pool)}"

_proof(damage, entry, without) := {
	"message": $"{without}, {entry.label} does not fit: {wording.arithmetic(damage.shortfall)}",
	"notes": array.concat(wording.notes(damage.shortfall), _others(damage.affected - 1)),
	"help": wording.help(damage.shortfall, _accept),
} if {
	damage.shortfall
} else := {
	"message": $"{without}, {entry.label} and others do not fit together: {arithmetic}",
	"notes": array.concat(
		[$"{member.name}: {wording.working(member, group)}" | some member in group.members],
		_others(damage.affected - count(group.members)),
	),
	"help": wording.help(group, _accept),
} if {
	group := damage.group
	arithmetic := wording.group_arithmetic(group, wording.nodes_of(group))
}

_accept := "accept that some pods wait until it is back"

_others(n) := [$"the loss also leaves {wording.counted(n, `other workload`)} short" | n > 0]
