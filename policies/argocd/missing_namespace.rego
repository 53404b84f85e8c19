# METADATA
# title: An Application deploys an object that has no namespace
# description: >-
#   The kind needs a namespace, and neither the object nor the destination has one. Argo CD refuses to sync the
#   application.
# custom:
#   level: error
#   help: Set spec.destination.namespace, or the object's own.
#   example: |
#     kind: Application
#     spec:
#       destination:
#         name: in-cluster
package audit.rules.argocd.missing_namespace
