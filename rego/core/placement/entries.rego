# METADATA
# description: The namespace's part of the scene.
# custom:
#   needs: [nodes]
package audit.core.placement.entries

listed := array.concat(_workloads, _foreign)

# A workload that only a snapshot has is represented by its pods, if there are any.
_workloads := [fact.entry | some fact in input.facts.placement; not _is_represented(fact.entry)]

_is_represented(entry) if entry.snapshot in _represented

_represented := {fact.represents | some fact in input.facts.placement}

# Foreign pods that are alike share an entry, since a snapshot may have 150,000.
_foreign := [object.union(alike[0].foreign, {"class": "foreign", "pods": count(ids), "ids": ids}) |
	some alike in pairs.group([[json.marshal(fact.foreign), fact] | some fact in input.facts.placement])
	ids := [fact.id | some fact in alike]
]
