# METADATA
# title: A quota key limits nothing
# description: The API server stores any key that has a slash, but nothing is ever charged to this one.
# custom:
#   level: warning
#   help: Use requests.<domain>/<name> for an extended resource, and count/<plural>.<group> for an object count.
#   needs: [quota]
#   example: |
#     apiVersion: v1
#     kind: ResourceQuota
#     metadata: {name: compute}
#     spec: {hard: {limits.nvidia.com/gpu: 4}}
package audit.rules.quota.ineffective_key

import data.audit.core.place
import data.audit.core.quota.keys

namespace_findings contains finding if {
	some quota in input._audit.local.quota.quotas
	not quota.shared
	some finding in _findings(quota)
}

target_findings contains finding if {
	some quota in input._audit.cluster.cluster_quota.quotas
	some finding in _findings(quota)
}

_findings(quota) := [object.union(help, {"at": place.key(at), "message": message}) |
	some key, at in quota.ineffective
	message := $`"{key}" in {quota.label} is never charged, so it limits nothing`
	help := {"help": $`write "{meant}"` | meant := keys.suggestion(key)}
]
