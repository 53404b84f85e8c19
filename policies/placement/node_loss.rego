# METADATA
# title: The pods do not fit without one node
# description: >-
#   Everything has a place today, but not while the largest node of a pool is down or drained. A workload whose pods are
#   kept apart on purpose needs room for only one. A small cluster may accept this; a team that promises to survive it
#   raises the rule to `error`.
# custom:
#   level: note
#   help: Add a node, or accept that some pods wait while one is down.
#   needs: [nodes]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 5
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 1}}}]
#     ---
#     {apiVersion: v1, kind: Node, metadata: {name: worker-1}, status: {allocatable: {cpu: 4}}}
#     ---
#     {apiVersion: v1, kind: Node, metadata: {name: worker-2}, status: {allocatable: {cpu: 4}}}
package audit.rules.placement.node_loss

import data.audit.core.placement.losses

target_findings := losses.of_nodes
