# METADATA
# title: Value has the wrong type
# description: >-
#   No function or operator takes these types, or a value does not fit its field, its condition or forEach.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Convert the value, as with string(...) or int(...), or correct its declaration.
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
#             data: {value: "${schema.spec.port}"}
package audit.rules.graph.type_mismatch

target_findings contains problem if some problem in kro.problems("type-mismatch")
