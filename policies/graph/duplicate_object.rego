# METADATA
# title: Two expansions create the same object
# description: >-
#   Two nodes, items or instances make objects with one kind, namespace and name, and will fight over it.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Put the instance's name and every iterator into metadata.name.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: Graph
#     metadata: {name: site, namespace: shop}
#     spec:
#       nodes:
#         - id: first
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: a}
#         - id: second
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: "${first.metadata.name}"}
#             data: {value: b}
package audit.rules.graph.duplicate_object

target_findings contains problem if some problem in kro.problems("duplicate-object")
