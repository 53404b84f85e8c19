# METADATA
# description: >-
#   The verdict on each workload of the target. Bounds come first, for one workload and then for groups. The packer
#   gets those that are left.
# custom:
#   needs: [nodes]
package audit.core.placement.verdicts

_index := input._audit.cluster.placement

scene := array.flatten([fact.entries | some fact in input.facts.placement]) if _index

workloads := {entry.id: entry | some entry in scene; entry.class != "foreign"}

_placeable := [entry | some entry in workloads; not entry.unknown]

# Whether more nodes can appear: "elastic", "declared" or "observed".
kind := "elastic" if {
	elastic_because
} else := "declared" if {
	_index.declared
} else := "observed" if {
	_index
}

elastic_because := $"{_index.provisioners[0]} shows that nodes are made on demand" if {
	_index.provisioners != []
} else := $"{_group_autoscalers[0]} shows an autoscaler, and no nodePools say how far it may go" if {
	_index.declared == false
	_group_autoscalers != []
} else := "some Nodes do not say what they can hold" if {
	_index.declared == false
	_index.usable < inventory.count("Node")
}

_group_autoscalers := array.concat(
	_index.group_autoscalers,
	sort([label | some fact in input.facts.placement; some label in fact.autoscalers]),
)

_daemons := placement.daemons(scene)

# The proofs against one workload, by its id.
daemon_shortfalls := {each.workload: each.short | some each in _daemons.sets}

shortfalls := {proof.workload: proof |
	some proof in placement.bounds(scene, [{"workload": entry.id, "pods": entry.pods} |
		some entry in _placeable
		entry.class != "daemon"
	])
}

_undecided := [entry | some entry in _placeable; entry.class != "daemon"; not shortfalls[entry.id]]

groups := array.concat(
	_daemons.groups,
	placement.groups(scene, [entry.id | some entry in _undecided; entry.class == "steady"]),
)

_contended := {member.workload | some group in groups; some member in group.members}

_packing := placement.pack(scene, [entry.id | some entry in _undecided; not entry.id in _contended])

_witness := object.union(
	{each.workload: each.nodes | some each in _daemons.sets; each.resident},
	{each.workload: each.nodes | some each in _packing.placed},
)

# The steady workloads that fit.
fitting := [entry | some entry in _undecided; entry.class == "steady"; _witness[entry.id]]

# {"status"} with "nodes", "reason" or "most", by id.
of := {id: _verdict(entry) | some id, entry in workloads}

_verdict(entry) := {"status": "fits", "nodes": _witness[entry.id]} if {
	_witness[entry.id]
} else := _unknown(entry.unknown.reason) if {
	entry.unknown
} else := _unknown("autoscaler") if {
	kind == "elastic"
	_is_proved(entry.id)
} else := {"status": "unschedulable", "reason": proof.reason, "most": proof.most} if {
	proof := shortfalls[entry.id]
} else := {"status": "unschedulable", "reason": "capacity"} if {
	daemon_shortfalls[entry.id]
} else := _unknown("contended") if {
	entry.id in _contended
} else := _unknown("not-packed")

_unknown(reason) := {"status": "unknown", "reason": reason}

_is_proved(id) if shortfalls[id]

_is_proved(id) if daemon_shortfalls[id]

_is_proved(id) if id in _contended

pools := [object.union(pool, {"complete": _is_complete, "elastic": kind == "elastic"}) | some pool in _packing.pools]

default _is_complete := false

_is_complete if {
	count(_witness) == count(workloads)
	[gap | some gap in input._audit.gaps; gap.reason != "generated-secrets"] == []
	every fact in object.get(input.facts, "placement", []) {
		fact.complete
	}
}
