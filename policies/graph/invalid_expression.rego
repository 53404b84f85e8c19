# METADATA
# title: Expression does not parse or is not allowed there
# description: >-
#   The expression has a syntax error, calls a function that the dialect lacks, or stands where it may not.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Correct the expression.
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
#             data: {value: "${string(schema.spec.port}"}
package audit.rules.graph.invalid_expression

target_findings contains problem if some problem in kro.problems("invalid-expression")
