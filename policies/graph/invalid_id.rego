# METADATA
# title: Node id or iterator is malformed, reserved or repeated
# description: >-
#   Ids and iterators become CEL variables, so each dialect restricts their form and keeps some words for itself.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Rename it, and the expressions that read it.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: integer | default=80}}
#       resources:
#         - id: namespace
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: a}
package audit.rules.graph.invalid_id

target_findings contains problem if some problem in kro.problems("invalid-id")
