# METADATA
# description: >-
#   A namespace's part of the cluster quotas that select it. Of its workloads it keeps only the few that a finding could
#   list, and those whose rollout needs room.
# custom:
#   needs: [quota.openshift.io/ClusterResourceQuota]
package audit.core.cluster_quota.part

import data.audit.core.quota.breakdown
import data.audit.core.quota.gaps
import data.audit.core.quota.sums

fact := {
	"namespace": input.name,
	"complete": gaps.found == set(),
	"usage": {each.quota.id: _usage(each) | some each in sums.shared},
	"rolling": _rolling,
}

# In the order of the quota's limits.
_usage(each) := [_use(use, charged) | some use in each.usage] if {
	charged := {figure: breakdown.charged(each.quota, figure) | some figure in ["total", "ceiling", "peak"]}
}

_use(use, charged) := object.union(object.filter(use, object.keys(charged)), {
	"given": breakdown.given(use),
	"parts": {figure: breakdown.parts_among(sources, use, figure) | some figure, sources in charged},
	"too_large": breakdown.too_large(use),
})

_rolling := [{"row": {"resource": each.row.resource}, "rollout": each.rollout, "charges": each.charges} |
	sums.shared != []
	some each in input.facts.quota
	some rollout in each.rollout
	_needs_room(rollout)
]

_needs_room(rollout) if count(rollout.headroom) > 0

_needs_room(rollout) if rollout.revision_key in _limited

_limited contains use.key if {
	some each in sums.shared
	some use in each.usage
}
