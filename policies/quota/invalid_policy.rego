# METADATA
# title: The API server would reject this ResourceQuota or LimitRange
# description: The object cannot be applied, so it limits nothing. It is left out of every other check.
# custom:
#   level: error
#   hides: limit
#   help: Correct the key, scope or item that the message names.
#   needs: [ResourceQuota, LimitRange]
#   example: |
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {storage: 10Gi}}}
package audit.rules.quota.invalid_policy

namespace_findings contains {"at": fault.at, "message": message} if {
	some id, faults in input._audit.local.quota.policy_faults
	some fault in faults
	message := $"the API server will reject {shape.read(id).label}: {fault.text}"
}
