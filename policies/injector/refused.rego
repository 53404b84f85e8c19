# METADATA
# title: An injector's webhook denies the pod
# description: >-
#   Istio and Vault refuse a pod whose annotations they cannot read. The workload applies cleanly, and gets no pods.
# custom:
#   level: error
#   help: Correct the annotation. Quantities are written like 250m or 128Mi, and switches "true" or "false".
#   kinds: [workload]
#   needs: [istio, vault]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata:
#           annotations: {vault.hashicorp.com/agent-inject: enabled}
#         spec:
#           containers: [{name: app, image: web, resources: {limits: {cpu: 500m}}}]
package audit.rules.injector.refused

import data.audit.core.injector.chain

object_findings contains {"at": denial.at, "message": message} if {
	some denial in chain.denials
	message := $"{denial.by} will refuse the pods of {input._audit.label}: {denial.why}"
}
