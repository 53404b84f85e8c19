# METADATA
# title: The cluster does not serve this kind or version
# description: >-
#   The kind or its group is misspelt, the version never existed, or the target's Kubernetes or the kind's CRD no
#   longer serves it. kubectl answers "no matches for kind". An object whose version alone is wrong still counts. Any
#   other counts for nothing, and if it was meant to, its namespace is marked incomplete.
# custom:
#   level: error
#   help: >-
#     Write what the message says; fields may differ between versions. If the cluster is older, pass the output of
#     `kubectl version -o yaml` with --snapshot.
#   example: |
#     apiVersion: policy/v1beta1
#     kind: PodDisruptionBudget
#     metadata: {name: web}
#     spec: {maxUnavailable: 1}
package audit.rules.input.no_such_kind
