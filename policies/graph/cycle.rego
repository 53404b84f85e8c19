# METADATA
# title: Nodes depend on one another in a loop
# description: >-
#   Each node in the loop waits for the next, so none of them is ever created.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Compute the shared value from schema or from a def, instead of reading it from the other node.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: integer | default=80}}
#       resources:
#         - id: first
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: first}
#             data: {value: "${second.metadata.name}"}
#         - id: second
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: second}
#             data: {value: "${first.metadata.name}"}
package audit.rules.graph.cycle

target_findings contains problem if some problem in kro.problems("cycle")
