# METADATA
# title: A namespace outgrows its quota when it scales up
# description: >-
#   The namespace fits today, but not with every autoscaler at its maximum and a run of every CronJob in progress,
#   beside the finished Jobs that it keeps. Pods are then refused just when they are needed.
# custom:
#   level: warning
#   rests_on_sizes: true
#   figure: ceiling
#   help: Lower the autoscalers' maximums or the requests, or raise the quota.
#   needs: [quota]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     apiVersion: autoscaling/v2
#     kind: HorizontalPodAutoscaler
#     metadata: {name: web}
#     spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}
#     ---
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.cpu: 2}}}
package audit.rules.quota.exceeded_at_ceiling

import data.audit.core.quota.overrun

namespace_findings contains finding if some finding in _found

target_findings contains finding if some finding in _found

_found contains overrun.finding(use, "ceiling", " at full scale") if {
	some use in overrun.tight
	quantity.compare(use.total, use.hard) <= 0
	overrun.over(use, "ceiling")
	not overrun.too_large(use)
}
