# METADATA
# title: Runs of a CronJob can pile up
# description: >-
#   With concurrencyPolicy Allow, the default, a slow run does not stop the next one from starting. The ceiling counts
#   one run, so the real use has no bound.
# custom:
#   level: note
#   help: Set concurrencyPolicy to Forbid or Replace.
#   kinds: [batch/CronJob]
#   needs: [quota]
#   example: |
#     apiVersion: batch/v1
#     kind: CronJob
#     metadata: {name: report}
#     spec:
#       schedule: '@hourly'
#       concurrencyPolicy: Allow
#       jobTemplate: {spec: {template: {spec: {containers: [{name: app, image: report}]}}}}
#     ---
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {pods: 5}}}
package audit.rules.quota.cronjob_overlap

import data.audit.core.pod.workload
import data.audit.core.quota.counts

object_findings contains {"at": ["spec", _field], "message": message} if {
	input._audit.local.quota.quotas != []
	not object.get(workload.item.spec, "concurrencyPolicy", "Allow") in {"Forbid", "Replace"}
	counts.pods
	not workload.item.spec.suspend
	message := $"runs of {input._audit.label} may overlap, but only one is counted against the quota"
}

_field := "concurrencyPolicy" if {
	workload.item.spec.concurrencyPolicy
} else := "schedule"
