# METADATA
# description: The namespace's part of the scene.
# custom:
#   needs: [nodes]
package audit.core.placement.entries

# A workload that only a snapshot has is represented by its pods, if there are any.
listed := [fact.entry | some fact in input.facts.placement; not _is_represented(fact.entry)]

_is_represented(entry) if entry.snapshot in _represented

_represented := {fact.represents | some fact in input.facts.placement}
