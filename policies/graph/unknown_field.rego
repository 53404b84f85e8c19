# METADATA
# title: Field is not in the schema
# description: >-
#   An expression selects, or a template writes, a field that the kind does not have.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Correct the name. If the field is new, add the CRD that has it to the inputs.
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
#             data: {value: "${string(schema.spec.prot)}"}
package audit.rules.graph.unknown_field

target_findings contains problem if some problem in kro.problems("unknown-field")
