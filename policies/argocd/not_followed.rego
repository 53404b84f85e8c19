# METADATA
# title: What an Application or ApplicationSet deploys cannot be seen
# description: >-
#   It needs a plugin, jsonnet, or a generator that asks a service. Nothing is wrong with it, and the sums that it
#   adds to are incomplete.
# custom:
#   level: note
#   help: Name a file with what it renders beside the paths, or put its objects in a --snapshot.
#   example: |
#     kind: ApplicationSet
#     spec:
#       generators:
#       - pullRequest: {github: {owner: example, repo: shop}}
package audit.rules.argocd.not_followed
