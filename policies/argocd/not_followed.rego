# METADATA
# title: What an Application or ApplicationSet deploys cannot be seen
# description: >-
#   It needs a plugin, jsonnet, or a generator that asks a service. Nothing is wrong with it, and the sums that it
#   adds to are incomplete.
# custom:
#   level: note
#   help: >-
#     To count what it renders or generates, save that to a file, and add the file to the paths of a target whose
#     destination is its cluster. The sums stay marked as incomplete.
#   example: |
#     kind: ApplicationSet
#     spec:
#       generators:
#       - pullRequest: {github: {owner: example, repo: shop}}
package audit.rules.argocd.not_followed
