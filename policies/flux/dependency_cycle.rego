# METADATA
# title: Flux objects wait for each other
# description: >-
#   Their dependsOn lists form a loop, so none of them ever becomes ready. An item with readyExpr is no part of a
#   loop.
# custom:
#   level: error
#   help: Remove one item of the loop from dependsOn.
#   example: |
#     kind: Kustomization
#     metadata: {name: apps}
#     spec:
#       dependsOn: [{name: apps}]
package audit.rules.flux.dependency_cycle
