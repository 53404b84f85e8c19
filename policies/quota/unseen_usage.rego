# METADATA
# title: The cluster reports more use than the inputs explain
# description: >-
#   A quota's status.used is above the predicted use, so the namespace holds something that is not among the inputs,
#   and has less room than the figures suggest.
# custom:
#   level: note
#   help: Add the missing objects to the inputs, or export them and pass them with --snapshot.
#   needs: [ResourceQuota]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     apiVersion: v1
#     kind: ResourceQuota
#     metadata: {name: compute}
#     spec: {hard: {requests.cpu: 4}}
#     status: {used: {requests.cpu: 2}}
package audit.rules.quota.unseen_usage

import data.audit.core.quota.sums

namespace_findings contains {"at": at, "message": message} if {
	some use in sums.usage
	used := quantity.parse(use.quota.used[use.written]).value
	quantity.compare(used, use.total) > 0
	at := {"object": use.quota.id, "path": ["status", "used", use.written]}
	message := $"{use.quota.label} shows {used} of {use.key} in use, but the inputs account for {use.total}"
}
