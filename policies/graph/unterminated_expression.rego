# METADATA
# title: Expression is never closed
# description: >-
#   A ${ with no matching brace is copied into the object as text.
# custom:
#   level: warning
#   needs: [graph]
#   help: >-
#     Add the closing brace, or close the string literal that swallows it.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: integer | default=80}}
#       resources:
#         - id: config
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: "${schema.metadata.name"}
package audit.rules.graph.unterminated_expression

target_findings contains problem if some problem in kro.problems("unterminated-expression")
