# METADATA
# title: Construct works only in some versions of the controller
# description: >-
#   Some releases or commits of the controller accept it, and others refuse it. Where that is known, the message names
#   them.
# custom:
#   level: warning
#   needs: [graph]
#   help: >-
#     Rewrite it, or make sure that your controller accepts it and turn this rule off.
#   example: |
#     apiVersion: experimental.kro.run/v1alpha1
#     kind: Graph
#     metadata: {name: site, namespace: shop}
#     spec:
#       nodes:
#         - id: config
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: "${${HOME}}"}
package audit.rules.graph.version_dependent

target_findings contains problem if some problem in kro.problems("version-dependent")
