# METADATA
# title: A namespace with a quota has a sum that is only a lower bound
# description: >-
#   Part of what the namespace will use cannot be known from the inputs, so fitting the quota here does not show that
#   it fits in the cluster.
# custom:
#   level: warning
#   help: Supply what is missing, for example Nodes or classes with --snapshot, or leave room for it in the quota.
#   needs: [quota]
#   example: |
#     apiVersion: apps/v1
#     kind: DaemonSet
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.cpu: 1}}}
package audit.rules.quota.incomplete

import data.audit.core.cluster_quota.sums as cluster_sums
import data.audit.core.quota.gaps

namespace_findings contains {
	"at": _at(gap, input._audit.local.quota.quotas),
	"subject": $"{input.name} {gap.reason} {gap.resource}",
	"message": $`the sums of namespace "{input.name}" are incomplete: {gap.message}`,
	"help": _help(gap),
} if {
	input._audit.local.quota.quotas != []
	some gap in gaps.found
	not _is_covered(gap)
}

# Its namespaces report their own reasons.
target_findings contains {
	"at": _at(gap, [each.quota]),
	"subject": $"{each.quota.label} {gap.reason} {gap.resource}",
	"message": $"the sums of {each.quota.title} are incomplete: {gap.message}",
	"help": _help(gap),
} if {
	some each in cluster_sums.quotas
	some gap in each.gaps
	not _is_covered(gap)
}

# What a healthy Flux object hides has a note at most, which is not shown.
_is_covered(gap) if {
	gap.reported
	not gap.reason in {"not-followed", "unseen-values"}
}

_help(gap) := object.get(gap, "help", object.get(_helps, gap.reason, ""))

_helps := {
	"not-followed": "Pass what it needs with --snapshot or --source, or leave room for it in the quota.",
	"unseen-values": "Pass the ConfigMap or Secret with --snapshot, or leave room for it in the quota.",
}

# A gap that is in none of the user's objects is shown on the quota that it puts in doubt.
_at(gap, quotas) := {"object": quota.id, "path": ["metadata", "name"]} if {
	_is_elsewhere(gap)
	quota := [each | some each in quotas; not each.snapshot][0]
} else := gap.location

_is_elsewhere(gap) if gap.snapshot

_is_elsewhere(gap) if not gap.location.object
