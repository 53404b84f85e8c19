# METADATA
# title: Value is known only in a live cluster
# description: >-
#   The object is rendered with a marker in its place. If a charge depends on it, the namespace's sum is
#   incomplete.
# custom:
#   level: note
#   hides: yield
#   needs: [graph]
#   help: >-
#     Pass the object that it reads with --snapshot.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: Graph
#     metadata: {name: site, namespace: shop}
#     spec:
#       nodes:
#         - id: settings
#           ref: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
#         - id: config
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: "${settings.data.region}"}
package audit.rules.graph.pending

target_findings contains problem if some problem in kro.problems("pending")
