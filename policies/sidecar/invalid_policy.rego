# METADATA
# title: OpenKruise would refuse this resourcesPolicy
# description: >-
#   A policy needs a mode of sum or max, a regular expression that compiles, and expressions written as strings. It
#   cannot stand beside resources, or on a plain init container.
# custom:
#   level: error
#   hides: object
#   help: Correct the field that the message names. Quote an expression that is a bare number.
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
#             resourcesExpr: {requests: {cpu: 0.5}}
package audit.rules.sidecar.invalid_policy

import data.audit.core.sidecar.about

target_findings contains finding if some finding in about.refused("policy")
