# METADATA
# title: Schema of a ResourceGraphDefinition is invalid
# description: >-
#   Either kro cannot read the SimpleSchema, or the API server refuses the CRD that kro makes of it.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Write each field as `type` or `type | marker=value marker=value`, with a default that meets its own
#     constraints.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: int | default=80}}
#       resources:
#         - id: config
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: "${string(schema.spec.port)}"}
package audit.rules.graph.invalid_schema

target_findings contains problem if some problem in kro.problems("invalid-schema")
