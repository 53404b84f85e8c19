# METADATA
# title: A key is repeated in one mapping
# description: >-
#   kubectl keeps the last value whole, with no merge and no warning, and kustomize refuses the file. The audit reads
#   the last value.
# custom:
#   level: warning
#   help: Remove one of the two, or join their values under one key.
#   example: |
#     apiVersion: v1
#     kind: ConfigMap
#     metadata: {name: settings}
#     data:
#       mode: live
#       mode: test
package audit.rules.input.duplicate_key
