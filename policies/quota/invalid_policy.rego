# METADATA
# title: The API server would reject this quota or LimitRange
# description: The object cannot be applied, so it limits nothing. It is left out of every other check.
# custom:
#   level: error
#   hides: limit
#   help: Correct the key, scope, selector or item that the message names.
#   needs: [quota, LimitRange]
#   example: |
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {storage: 10Gi}}}
package audit.rules.quota.invalid_policy

namespace_findings := _findings(input._audit.local.quota.policy_faults)

target_findings := _findings(input._audit.cluster.cluster_quota.faults)

_findings(faults_by_id) := {{"at": fault.at, "message": message} |
	some id, faults in faults_by_id
	some fault in faults
	message := $"the API server will reject {shape.read(id).label}: {fault.text}"
}
