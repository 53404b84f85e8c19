# METADATA
# title: Kind is computed
# description: >-
#   The node's fields are checked only once it is rendered, and the expressions that read it are not checked.
# custom:
#   level: note
#   needs: [graph]
#   help: >-
#     Write apiVersion and kind as literals where you can.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: Graph
#     metadata: {name: site, namespace: shop}
#     spec:
#       nodes:
#         - id: choice
#           def: {store: Secret}
#         - id: store
#           template: {apiVersion: v1, kind: "${choice.store}", metadata: {name: site}}
package audit.rules.graph.dynamic_kind

target_findings contains problem if some problem in kro.problems("dynamic-kind")
