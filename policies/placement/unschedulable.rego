# METADATA
# title: Pods will stay Pending on the declared nodes
# description: >-
#   With every pool of `nodePools` at its largest, the nodes cannot hold all the pods of a workload, or of some
#   workloads together, in whatever order the scheduler takes them. The manifests apply cleanly all the same.
# custom:
#   level: error
#   help: Run fewer or smaller pods, loosen their constraints, or grow the pool.
#   needs: [nodePools]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 7
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 1500m}}}]
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Audit
#     spec:
#       nodePools: [{name: general, count: 3, allocatable: {cpu: 3720m, memory: 14Gi}}]
package audit.rules.placement.unschedulable

import data.audit.core.placement.proofs

target_findings := proofs.errors
