# METADATA
# title: Applications are meant for clusters that are not known
# description: >-
#   A cluster generator selects among the cluster Secrets, and there is none in the repository or in a snapshot. Or
#   no application goes to the cluster that a target's destination describes.
# custom:
#   level: warning
#   help: Give each cluster a target with a destination in .audit.yaml, or put the Secrets in a --snapshot.
#   example: |
#     kind: ApplicationSet
#     spec:
#       generators:
#       - clusters: {selector: {matchLabels: {tier: prod}}}
package audit.rules.argocd.unknown_clusters
