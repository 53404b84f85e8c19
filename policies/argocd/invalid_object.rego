# METADATA
# title: Argo CD refuses an Application or ApplicationSet
# description: >-
#   A field that it needs is missing, two fields exclude each other, or a generator or template fails. Nothing is
#   deployed from it.
# custom:
#   level: error
#   help: Correct the field that the message names.
#   example: |
#     kind: Application
#     spec:
#       destination:
#         name: in-cluster
#         server: https://kubernetes.default.svc
package audit.rules.argocd.invalid_object
