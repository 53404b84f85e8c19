# METADATA
# title: A namespace outgrows its quota during rollouts
# description: >-
#   At full scale, with every workload in a rolling update at once, the surge pods do not fit. Such rollouts finish,
#   more slowly, unless quota/rollout-stalls fires too.
# custom:
#   level: note
#   rests_on_sizes: true
#   figure: peak
#   help: Leave room in the quota for surge pods, or lower maxSurge.
#   needs: [quota]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 4
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.cpu: 2}}}
package audit.rules.quota.exceeded_at_peak

import data.audit.core.quota.overrun

namespace_findings contains finding if some finding in _found

target_findings contains finding if some finding in _found

_found contains overrun.finding(use, "peak", " while rolling out at full scale") if {
	some use in overrun.tight
	quantity.compare(use.ceiling, use.hard) <= 0
	overrun.over(use, "peak")
}
