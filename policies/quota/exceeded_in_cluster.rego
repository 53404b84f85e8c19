# METADATA
# title: A change needs more than the cluster's quota has left
# description: >-
#   The quota's status.used in a snapshot, and what the change adds in its scope, are over the limit together. The
#   inputs alone fit, since the namespace holds more than they show. Only a run with `--base` and a `--snapshot` can see
#   this. It takes the snapshot to show the cluster with the base deployed.
# custom:
#   level: warning
#   help: Add less, or have the quota raised before this is merged. If the export is old, write it again.
#   needs: [--base]
#   example: |
#     # at the base
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 1
#       template: {spec: {containers: [{name: app, image: web, resources: {requests: {cpu: 1}}}]}}
#     ---
#     # after the change
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 4
#       template: {spec: {containers: [{name: app, image: web, resources: {requests: {cpu: 1}}}]}}
#     ---
#     # in the snapshot
#     apiVersion: v1
#     kind: ResourceQuota
#     metadata: {name: compute}
#     spec: {hard: {requests.cpu: 8}}
#     status: {used: {requests.cpu: 7}}
package audit.rules.quota.exceeded_in_cluster

import data.audit.core.place
import data.audit.core.quota.keys

target_findings contains finding if {
	some rise in update.rises()
	quota := inventory.get("ResourceQuota", rise.namespace, rise.name)
	some written, limit in quota.spec.hard
	keys.canonical(written) == rise.key
	hard := quantity.parse(limit).value
	quantity.compare(rise.total, hard) <= 0
	used := _in_use(quota, rise.key)
	needed := quantity.sum([used, rise.by])
	quantity.compare(needed, hard) > 0
	excess := quantity.sub(needed, hard)
	working := $"{used} in use + {_at_least(rise)}{rise.by} = {needed} of {hard}"
	finding := {
		"at": place.of(quota, ["spec", "hard", written]),
		"always": true,
		"message": concat("", [
			$`this change takes namespace "{rise.namespace}" {excess} over quota "{rise.name}" in the cluster: `,
			$"{rise.key} {working}",
		]),
		"label": $"{_at_least(rise)}{needed} needed",
		"notes": [$"the {used} in use is the snapshot's status.used; the inputs alone reserve {rise.total}"],
		"overrun": {"namespace": rise.namespace, "key": rise.key, "used": needed, "limit": hard, "excess": excess},
	}
}

# A manifest of the quota gives the limit, and may spell a key otherwise than the cluster's copy does.
_in_use(quota, key) := [quantity.parse(used).value |
	some written, used in update.live(quota).status.used
	keys.canonical(written) == key
][0]

_at_least(rise) := "" if {
	rise.complete
} else := "at least "
