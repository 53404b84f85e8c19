# METADATA
# title: What a Flux object deploys cannot be seen
# description: >-
#   It needs a source, a value or an input that only the cluster has. Nothing is wrong with it, and the sums that it
#   adds to are incomplete.
# custom:
#   level: note
#   help: Put the missing object in a --snapshot, or name a copy of the source with --source.
#   example: |
#     kind: Kustomization
#     spec:
#       path: ./apps/${ENVIRONMENT}
package audit.rules.flux.not_followed
