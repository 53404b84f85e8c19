# METADATA
# title: Expression reads a name that is not in scope
# description: >-
#   An expression can read only schema, node ids and its own node's iterators, and not all of them everywhere. A
#   shell variable in a command is a common cause.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Correct the name, or escape text that is not meant as an expression.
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
#             data: {value: "${HOME}"}
package audit.rules.graph.undeclared_reference

target_findings contains problem if some problem in kro.problems("undeclared-reference")
