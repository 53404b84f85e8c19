# METADATA
# title: A quota and the pods of its namespace are in different targets
# description: >-
#   One target has a quota for a namespace and no pod there. Another has pods in that namespace and no quota.
#   Nothing is summed across targets, so if the two are one cluster, an overrun goes unseen.
# custom:
#   level: warning
#   help: >-
#     Add the quota's path to each target whose cluster has it. If the quota is meant for this cluster alone, waive
#     this.
#   example: |
#     # .audit.yaml
#     spec:
#       targets:
#         - {name: quotas, paths: [namespaces]}
#         - {name: prod, paths: [apps/prod]}
package audit.rules.quota.split_namespace
