# METADATA
# title: OpenKruise would refuse this SidecarSet
# description: Its selector, name, containers or update strategy fail validation, so it injects nothing.
# custom:
#   level: error
#   hides: object
#   help: Correct the field that the message names.
#   needs: [apps.kruise.io/SidecarSet]
#   example: |
#     apiVersion: apps.kruise.io/v1beta1
#     kind: SidecarSet
#     metadata: {name: mesh}
#     spec:
#       selector: {}
#       containers:
#         - name: proxy
#           image: proxy
package audit.rules.sidecar.invalid_sidecarset

import data.audit.core.sidecar.about

target_findings contains finding if some finding in about.refused("sidecarset")
