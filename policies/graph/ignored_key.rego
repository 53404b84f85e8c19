# METADATA
# title: Key has no effect
# description: >-
#   The experimental controller ignores a key of a node or a watch that it does not know, so a misspelt condition or
#   selector never applies. No controller evaluates an expression in a mapping's key.
# custom:
#   level: warning
#   needs: [graph]
#   help: >-
#     Correct the key.
#   example: |
#     apiVersion: experimental.kro.run/v1alpha1
#     kind: Graph
#     metadata: {name: site, namespace: shop}
#     spec:
#       nodes:
#         - id: config
#           includWhen: ["${false}"]
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: a}
package audit.rules.graph.ignored_key

target_findings contains problem if some problem in kro.problems("ignored-key")
