# METADATA
# title: An AppProject does not permit what its Application does
# description: >-
#   The project's lists leave out the repository, the destination, or the kind of an object. Argo CD refuses to
#   sync the application.
# custom:
#   level: error
#   help: Add it to the project's list, or change the Application.
#   example: |
#     kind: AppProject
#     spec:
#       destinations:
#       - {name: in-cluster, namespace: shop-*} # The Application goes to billing.
package audit.rules.argocd.not_permitted
