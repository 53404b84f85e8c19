# METADATA
# title: A rollout would wait for ever for quota
# description: >-
#   The update must start a new pod before it may stop an old one, and the quota has no room for that pod. The default
#   maxUnavailable of 25% is 0 for up to 3 replicas.
# custom:
#   level: warning
#   figure: rollout
#   help: Set maxUnavailable to 1 or more, or leave room in the quota for the surge.
#   needs: [ResourceQuota]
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

import data.audit.core.quota.scopes
import data.audit.core.quota.sums

namespace_findings contains {"at": rollout.at, "message": message, "key": blocks[0].key, "related": related} if {
	sums.tight != []
	some fact in input.facts.quota
	some rollout in fact.rollout
	blocks := [block | some use in sums.tight; block := _block(use, fact, rollout)]
	message := $"a rollout of {fact.row.resource} would stall: {blocks[0].text}"
	related := [{"location": block.at, "message": "the quota"} | some block in blocks]
	blocks != []
}

_block(use, fact, rollout) := {"at": use.at, "key": use.key, "text": text} if {
	quantity.compare(use.total, use.hard) <= 0
	each := quantity.sum([charge.each[use.key] | some charge in fact.charges; scopes.sees(use.quota, charge)])
	needed := quantity.mul(each, rollout.pods)
	left := quantity.sub(use.hard, use.total)
	quantity.compare(needed, left) > 0
	text := $`it needs {needed} of {use.key} before an old pod may stop, and quota "{use.quota.name}" has {left} left`
}
