# METADATA
# title: Containers of an assumed size would get a pod refused
# description: >-
#   With an injector's or an operator's default sizes a quota is exceeded or a pod is refused, and without those
#   containers it is not. Their configuration would decide, and is not among the inputs.
# custom:
#   level: warning
#   figure: total
#   help: Add the configuration to the inputs, or pass it with --snapshot.
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata:
#           labels: {sidecar.istio.io/inject: "true"}
#         spec:
#           containers: [{name: app, image: web, resources: {limits: {cpu: 500m}}}]
#     ---
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {limits.cpu: 1}}}
package audit.rules.quota.may_be_refused
