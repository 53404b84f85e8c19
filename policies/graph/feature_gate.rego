# METADATA
# title: Function needs a feature gate
# description: >-
#   omit() compiles only if the controller runs with CELOmitFunction, which is off by default.
# custom:
#   level: warning
#   needs: [graph]
#   help: >-
#     Turn the gate on in the controller and this rule off, or give optional.none() instead.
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
#             data: {value: "${omit()}"}
package audit.rules.graph.feature_gate

target_findings contains problem if some problem in kro.problems("feature-gate")
