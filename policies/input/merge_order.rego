# METADATA
# title: A merge replaces a key written before it
# description: >-
#   For kubectl, "<<" overwrites the keys above it. For kustomize, written keys always win. So the same file deploys
#   different values. The audit reads it as kubectl does.
# custom:
#   level: warning
#   help: Move "<<" to the top of its mapping.
#   example: |
#     apiVersion: v1
#     kind: ConfigMap
#     metadata:
#       name: settings
#       labels: &defaults {mode: test}
#     data: {mode: live, <<: *defaults}
package audit.rules.input.merge_order
