# METADATA
# title: The pods do not fit without one zone
# description: >-
#   Everything has a place today, but not while the nodes of one zone are gone. A workload whose pods are kept apart on
#   purpose needs room for only one. A small cluster may accept this; a team that promises to survive it raises the rule
#   to `error`.
# custom:
#   level: note
#   help: Add nodes in the other zones, or accept that some pods wait while one is down.
#   needs: [nodes]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 9
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 1}}}]
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Audit
#     spec:
#       nodePools: [{name: general, count: 4, zones: [a, b], allocatable: {cpu: 4, memory: 16Gi}}]
package audit.rules.placement.zone_loss

import data.audit.core.placement.losses

target_findings := losses.of_zones
