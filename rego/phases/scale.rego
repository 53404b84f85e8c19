# METADATA
# description: >-
#   What autoscalers make of the replicas of custom resources. It runs before the other phases, since their parts follow
#   from it.
# custom:
#   needs: [autoscaler]
package audit.phases.scale

import data.audit.core.quota.autoscalers
import data.audit.core.quota.replicas

namespace_scales := [{"instance": each.id, "total": total, "ceiling": ceiling, "autoscaler": named_first} |
	some each in input.instances
	found := autoscalers.by_target[each.target]
	[total, ceiling] := replicas.range(found, each.replicas)
	named_first := min([[autoscaler.item.label, autoscaler.item.id] | some autoscaler in found])[1]
]
