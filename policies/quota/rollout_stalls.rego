# METADATA
# title: A rollout would wait for ever for quota
# description: >-
#   The update must start a new pod before it may stop an old one, and the quota has no room for that pod. The default
#   maxUnavailable of 25% is 0 for up to 3 replicas. It also fires when the quota has no room for a step of an Argo
#   Rollout, or for the ReplicaSet or ControllerRevision that every update makes.
# custom:
#   level: warning
#   rests_on_sizes: true
#   figure: rollout
#   help: Set maxUnavailable to 1 or more, or leave room in the quota for the surge.
#   needs: [quota]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 2
#       strategy: {rollingUpdate: {maxUnavailable: 0}}
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.cpu: 1}}}
package audit.rules.quota.rollout_stalls

import data.audit.core.cluster_quota.sums as cluster_sums
import data.audit.core.quota.scopes
import data.audit.core.quota.sums

namespace_findings := _stalls(input.facts.quota, sums.usage)

target_findings contains object.union(finding, {"subject": each.quota.label}) if {
	some each in cluster_sums.quotas
	some finding in _stalls(each.rolling, each.usage)
}

_stalls(facts, usage) := {_finding(fact, rollout, blocks) |
	full := [use | some use in usage; _has_no_revision_left(use)]
	tight := [use | some use in usage; quantity.compare(use.peak, use.hard) > 0]
	count(full) + count(tight) > 0
	some fact in facts
	some rollout in fact.rollout
	blocks := array.concat(
		[_revision_block(use) | some use in full; use.key == rollout.revision_key],
		[_pod_block(use, fact, rollout) | rollout.headroom != []; some use in tight],
	)
	blocks != []
}

_finding(fact, rollout, blocks) := object.union(object.filter(blocks[0], ["key", "help"]), {
	"at": rollout.at,
	"message": $"a rollout of {fact.row.resource} would stall: {blocks[0].text}",
	"related": [{"location": block.at, "message": "the quota"} | some block in blocks],
})

_revisions := {"count/replicasets.apps": "ReplicaSet", "count/controllerrevisions.apps": "ControllerRevision"}

_has_no_revision_left(use) if {
	_revisions[use.key]
	use.quota.scopes == []
	quantity.compare(use.total, use.hard) == 0
}

_revision_block(use) := {
	"at": use.at,
	"key": use.key,
	"text": $"it needs a new {_revisions[use.key]}, and {use.quota.title} has no {use.key} left",
	"help": $"raise {use.written}: each workload keeps up to revisionHistoryLimit old ones, and an update adds one",
}

_pod_block(use, fact, rollout) := blocks[0] if {
	quantity.compare(use.total, use.hard) <= 0
	per_pod := quantity.sum([charge.each[use.key] | some charge in fact.charges; scopes.sees(use.quota, charge)])
	left := quantity.sub(use.hard, use.total)
	blocks := [object.union({"at": use.at, "key": use.key, "text": text}, _help(headroom, use, needed)) |
		some headroom in rollout.headroom
		needed := quantity.mul(per_pod, headroom.pods)
		quantity.compare(needed, left) > 0
		text := $"it needs {needed} of {use.key} {headroom.purpose}, and {use.quota.title} has {left} left"
	]
}

# The rule's own help holds where maxUnavailable makes a difference.
_help(headroom, use, needed) := {} if {
	headroom.avoidable
} else := {"help": $"raise {use.written} to at least {quantity.sum([use.total, needed])}"}
