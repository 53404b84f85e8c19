# METADATA
# title: Definition or node has the wrong shape
# description: >-
#   A node needs an id, exactly one body and only the modifiers of its dialect, and each status field needs an
#   expression. The API server or the controller refuses anything else.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Correct the key that the message names.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: integer | default=80}}
#       resources:
#         - id: config
#           dependsOn: [database]
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: a}
package audit.rules.graph.invalid_structure

target_findings contains problem if some problem in kro.problems("invalid-structure")
