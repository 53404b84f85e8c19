# METADATA
# title: OpenKruise would refuse this expression
# description: >-
#   When a SidecarSet is applied, each expression is tried with its own variable bound to the number 1. If that fails
#   the SidecarSet is refused, and injects nothing.
# custom:
#   level: error
#   hides: object
#   help: Correct the expression; `audit calc` evaluates one. For a subtraction write max(memory - 64Mi, 0).
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {matchLabels: {app: web}}
#       containers:
#         - name: proxy
#           image: proxy
#           resourcesPolicy:
#             targetContainersMode: sum
#             resourcesExpr: {requests: {memory: memory - 64Mi}}
package audit.rules.sidecar.invalid_expression

import data.audit.core.sidecar.about

target_findings contains finding if some finding in about.refused("expression")
