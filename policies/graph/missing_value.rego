# METADATA
# title: Expression would wait for ever
# description: >-
#   The controller takes a missing key for data that has yet to arrive. When the key is in the instance or a def,
#   it never does, and no error is shown.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Set the field, give it a default, or read it with .?field.orValue(...).
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: integer}}
#       resources:
#         - id: config
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: "${string(schema.spec.port)}"}
#     ---
#     apiVersion: kro.run/v1
#     kind: Site
#     metadata: {name: blog, namespace: shop}
#     spec: {}
package audit.rules.graph.missing_value

target_findings contains problem if some problem in kro.problems("missing-value")
