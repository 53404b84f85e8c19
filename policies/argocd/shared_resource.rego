# METADATA
# title: Two Applications deploy one object
# description: >-
#   Each takes the object from the other at every sync, even if the copies are equal. It is counted once, from the
#   application whose name sorts last.
# custom:
#   level: warning
#   help: Remove the object from one of the two.
#   example: |
#     kind: Application
#     metadata:
#       name: shop-new # shop-old has the same Deployment.
package audit.rules.argocd.shared_resource
