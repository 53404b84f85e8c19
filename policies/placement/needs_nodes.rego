# METADATA
# title: Pods will stay Pending unless more nodes come
# description: >-
#   The Nodes among the inputs cannot hold all the pods of a workload, or of some workloads together. It is a warning,
#   since a managed cluster's autoscaler leaves no certain trace in a snapshot. With `nodePools` it is raised only where
#   the workload that is deployed may differ from the one that was read.
# custom:
#   level: warning
#   help: If no other node will come, declare `nodePools`, or raise this rule to `error`.
#   needs: [nodes]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 3
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 1500m}}}]
#     ---
#     {apiVersion: v1, kind: Node, metadata: {name: worker}, status: {allocatable: {cpu: 4}}}
package audit.rules.placement.needs_nodes

import data.audit.core.placement.proofs

target_findings := proofs.warnings
