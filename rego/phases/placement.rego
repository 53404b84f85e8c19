# METADATA
# description: Each workload gives an entry of the scene, and the target phase holds them all against the nodes.
# custom:
#   kinds: [workload]
#   needs: [nodes]
package audit.phases.placement

import data.audit.catalog.placement.autoscalers
import data.audit.core.placement.cluster
import data.audit.core.placement.demand
import data.audit.core.placement.entries
import data.audit.core.placement.foreign
import data.audit.core.placement.local
import data.audit.core.placement.verdicts
import data.audit.core.pod.workload
import data.audit.core.quota.gaps

cluster_index := cluster.index

namespace_index := local.index

object_fact := _fact if input._audit.cluster.placement

_fact["foreign"] := foreign.traits

_fact["id"] := input._audit.id if foreign.traits

_fact["entry"] := demand.entry

_fact["represents"] := foreign.represents

_fact["autoscaler"] := input._audit.label if {
	some c in object.get(workload.source, workload.path, {}).spec.containers
	some name in autoscalers.group.images
	is_string(c.image)
	contains(c.image, name)
	regex.match($`(^|/){name}(:[^/]*|@.*)?$`, c.image)
}

namespace_fact := {
	"entries": entries.listed,
	"autoscalers": [fact.autoscaler | some fact in input.facts.placement],
	"complete": gaps.found == set(),
} if {
	input._audit.cluster.placement
}

# The key is a field of the report.
# regal ignore:prefer-snake-case
target_rows := {"nodePools": verdicts.pools, "placement": [_row(entry) | some entry in verdicts.workloads]} if {
	input._audit.cluster.placement
}

_row(entry) := object.union(verdicts.of[entry.id], {
	"workload": entry.label,
	"pods": entry.pods,
	"location": {"object": entry.id},
})
