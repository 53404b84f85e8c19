# METADATA
# title: A quota key limits nothing
# description: The API server stores any key that has a slash, but nothing is ever charged to this one.
# custom:
#   level: warning
#   help: Use requests.<domain>/<name> for an extended resource, and count/<plural>.<group> for an object count.
#   needs: [ResourceQuota]
#   example: |
#     apiVersion: v1
#     kind: ResourceQuota
#     metadata: {name: compute}
#     spec: {hard: {limits.nvidia.com/gpu: 4}}
package audit.rules.quota.ineffective_key

import data.audit.core.quota.keys

namespace_findings contains object.union(help, {"at": at, "message": message}) if {
	some quota in input._audit.local.quota.quotas
	some key in quota.ineffective
	at := {"object": quota.id, "path": ["spec", "hard", key], "key": true}
	message := $`"{key}" in {quota.label} is never charged, so it limits nothing`
	help := {"help": $`write "{meant}"` | meant := keys.suggestion(key)}
}
