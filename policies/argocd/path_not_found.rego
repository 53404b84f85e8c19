# METADATA
# title: An Application names a path that is not there
# description: >-
#   Its directory, or a values file, file parameter or component, is not in the repository that it names. Argo CD
#   syncs nothing of the application.
# custom:
#   level: error
#   help: Correct the path, or add what is missing.
#   example: |
#     kind: Application
#     spec:
#       source:
#         path: apps/shopp
package audit.rules.argocd.path_not_found
