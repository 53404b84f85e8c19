# METADATA
# description: "For the namespace phase: the namespace's row of the reservations table."
package audit.lib.namespace

import data.audit.core.quota.row
import data.audit.core.quota.sums

name := input.name

# False when the figures are only a lower bound.
complete := row.row.complete

# Each maps quota keys, such as requests.cpu, to quantities. A key that is absent is zero.
total := row.row.total

ceiling := row.row.ceiling

peak := row.row.peak

# The part of total that injected sidecars add.
sidecars := row.row.sidecars

# [{"resource", "total", "at"}]: each workload, claim, Service and application that adds to total.
contributors := [{"resource": each.resource, "total": each.total, "at": _start(each.location)} |
	some each in row.row.contributors
]

# [{"resource", "total", "sidecars", "replicas", "at"}]: the workloads among them.
workloads := [{
	"resource": each.resource,
	"total": each.total,
	"sidecars": amounts.weighted_sum([[each.pods.total, each.sidecars]]),
	"replicas": each.pods,
	"at": _start(each.location),
} |
	some each in row.row.contributors
]

# [{"name", "at"}]: the ResourceQuotas that the API server accepts.
quotas := [{"name": each.quota.name, "at": _start({"object": each.quota.id})} | some each in sums.quotas]

_start(location) := object.union({"path": ["metadata", "name"]}, location)
