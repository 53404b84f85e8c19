# METADATA
# title: Instance does not match its schema
# description: >-
#   The API server refuses the instance, so nothing is created for it.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Correct the field, or relax the definition's schema.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: integer | maximum=65535}}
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
#     spec: {port: 80800}
package audit.rules.graph.invalid_instance

target_findings contains problem if some problem in kro.problems("invalid-instance")
