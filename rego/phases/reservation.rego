# METADATA
# description: Evaluates each application, sums them by namespace, and holds the sums against tenants' budgets.
# custom:
#   needs: [application]
package audit.phases.reservation

import data.audit.core.graph.expansion
import data.audit.core.reservation.application
import data.audit.core.reservation.kinds
import data.audit.core.reservation.pools
import data.audit.core.reservation.sums
import data.audit.core.reservation.tenants

cluster_index := {
	"kinds": kinds.index,
	"schema_problems": kinds.problems,
	"bounded": tenants.bounded,
	"modules": tenants.modules,
	"invalid_tenants": tenants.invalid,
	"quota_entries": tenants.entries,
}

extra_namespaces := object.keys(input._audit.cluster.reservation.modules)

object_fact := application.fact

namespace_fact := {
	"namespace": input.name,
	"reserved": sums.reserved,
	"contributors": sums.contributors,
	"complete": _complete,
	"unreported": [gap | some gap in sums.gaps; not gap.reported],
} if {
	_has_applications
}

default _complete := false

_complete if {
	sums.failures == []
	not expansion.hides_applications
}

_has_applications if sums.counted != []

_has_applications if expansion.hides_applications

target_rows := {"pools": pools.rows}
