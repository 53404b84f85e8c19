# METADATA
# description: "For the namespace phase: the namespace's row of the reservations table."
package audit.lib.namespace

import data.audit.core.quota.row
import data.audit.core.quota.sums

name := input.name

# Those of its Namespace, and none if that is not among the inputs.
default labels := {}

labels := found if {
	found := inventory.get("Namespace", "", name).metadata.labels
	is_object(found)
}

# Where a finding about the whole namespace belongs.
at := input._audit.at

# False when the figures are only a lower bound.
default complete := false

complete if row.summed.complete

# True even if none of them could be counted.
default has_workloads := false

has_workloads if input.facts.quota

# Each maps quota keys, such as requests.cpu, to quantities. Read them with amounts.get, since a zero may be absent.
total := row.summed.total

ceiling := row.summed.ceiling

peak := row.summed.peak

# The part of total that injected sidecars add.
sidecars := row.summed.sidecars

# [{"resource", "total", "at"}]: each workload, claim, Service and application that adds to total.
contributors := [{"resource": each.resource, "total": each.total, "at": _start(each.location)} |
	some each in row.summed.contributors
]

# [{"resource", "total", "sidecars", "replicas", "at"}]: the workloads among them, whose pods can be counted.
workloads := [{
	"resource": each.resource,
	"total": each.total,
	"sidecars": amounts.weighted_sum([[each.pods.total, each.sidecars]]),
	"replicas": each.pods,
	"at": _start(each.location),
} |
	some each in row.summed.contributors
]

# [{"name", "at"}]: the ResourceQuotas that the API server accepts, and the ClusterResourceQuotas that select it.
quotas := [{"name": each.quota.name, "at": _start({"object": each.quota.id})} |
	some each in array.concat(sums.quotas, sums.shared)
]

_start(location) := object.union({"path": ["metadata", "name"]}, location)
