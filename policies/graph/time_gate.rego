# METADATA
# title: Node waits for a time
# description: >-
#   The controller sets a timer for this comparison. The audit never reads the clock.
# custom:
#   level: note
#   needs: [graph]
#   help: >-
#     Nothing, if the wait is meant.
#   example: |
#     apiVersion: experimental.kro.run/v1alpha1
#     kind: Graph
#     metadata: {name: site, namespace: shop}
#     spec:
#       nodes:
#         - id: config
#           propagateWhen: ["${time.now() - timestamp('2030-01-01T00:00:00Z') >= duration('2h')}"]
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: live}
package audit.rules.graph.time_gate

target_findings contains problem if some problem in kro.problems("time-gate")
