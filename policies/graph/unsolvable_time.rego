# METADATA
# title: Time comparison gets no timer
# description: >-
#   The controller sets a timer only for the first comparison of the form time.now() - E >= D. Any other flips only
#   when something unrelated changes.
# custom:
#   level: warning
#   needs: [graph]
#   help: >-
#     Rewrite it as time.now() - start >= duration.
#   example: |
#     apiVersion: experimental.kro.run/v1alpha1
#     kind: Graph
#     metadata: {name: site, namespace: shop}
#     spec:
#       nodes:
#         - id: config
#           propagateWhen: ["${time.now() >= timestamp('2030-01-01T00:00:00Z')}"]
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: live}
package audit.rules.graph.unsolvable_time

target_findings contains problem if some problem in kro.problems("unsolvable-time")
