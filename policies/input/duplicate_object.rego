# METADATA
# title: Two different objects have one identity
# description: >-
#   kubectl applies both in order, so the later one replaces the earlier, and kustomize refuses the pair. Only the later
#   one is counted.
# custom:
#   level: warning
#   help: Remove or rename one of them. If they belong to different clusters, audit each as its own target.
#   example: |
#     {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}
#     ---
#     {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: safe}}
package audit.rules.input.duplicate_object
