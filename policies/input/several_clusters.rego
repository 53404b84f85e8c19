# METADATA
# title: The paths hold more than one cluster
# description: >-
#   Two kustomizations define one object differently, as the overlays of two environments do. Each kustomization was
#   audited alone, so a quota in one is not held against the workloads of another.
# custom:
#   level: warning
#   help: Run "audit init", and review the targets that it writes to .audit.yaml.
#   example: |
#     # staging/kustomization.yaml
#     {resources: [../base], replicas: [{name: web, count: 1}]}
#     ---
#     # production/kustomization.yaml
#     {resources: [../base], replicas: [{name: web, count: 6}]}
package audit.rules.input.several_clusters
