# METADATA
# description: OpenShift's cluster quotas. Each namespace gives its part as a fact; the target phase adds them up.
# custom:
#   needs: [quota.openshift.io/ClusterResourceQuota]
package audit.phases.cluster_quota

import data.audit.core.cluster_quota.part
import data.audit.core.cluster_quota.quotas
import data.audit.core.cluster_quota.sums
import data.audit.core.quota.room
import data.audit.core.quota.scopes
import data.audit.core.view

# The first three are in the same order.
cluster_index := {
	"quotas": quotas.accepted,
	"selectors": quotas.selectors,
	"problems": [view.located(item, item.problems) | some item in quotas.items],
	"faults": quotas.faults,
}

namespace_fact := part.fact

# The key is a field of the report.
# regal ignore:prefer-snake-case
target_rows := {"clusterQuotas": [{
	"name": each.quota.name,
	"location": {"object": each.quota.id},
	"namespaces": each.namespaces,
	"complete": each.complete,
	"scopes": scopes.described(each.quota),
	"usage": [object.filter(use, _usage_fields) | some use in room.added(each.usage, each.rolling)],
	"incomplete": each.gaps,
} |
	some each in sums.quotas
]}

_usage_fields := ["key", "written", "hard", "total", "ceiling", "peak", "rooms"]
