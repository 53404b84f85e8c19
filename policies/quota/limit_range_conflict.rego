# METADATA
# title: Two LimitRanges give different defaults
# description: >-
#   The cluster applies whichever it happens to list first, so the size of a container that needs the default cannot
#   be predicted. The smaller one is counted.
# custom:
#   level: warning
#   help: Keep the defaults in one LimitRange.
#   needs: [LimitRange]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {}}]
#     ---
#     apiVersion: v1
#     kind: LimitRange
#     metadata: {name: small}
#     spec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}
#     ---
#     apiVersion: v1
#     kind: LimitRange
#     metadata: {name: large}
#     spec: {limits: [{type: Container, defaultRequest: {cpu: 200m}}]}
package audit.rules.quota.limit_range_conflict

import data.audit.core.quota.gaps

namespace_findings contains {
	"at": later.at,
	"subject": gap.conflict.kind,
	"message": $"{gap.message}: {earlier.amount} and {later.amount}",
	"related": [{"location": earlier.at, "message": "the other default"}],
} if {
	some gap in gaps.found
	earlier := gap.conflict.earlier
	later := gap.conflict.later
}
