# METADATA
# title: A path that a Flux object names is not in its source
# description: >-
#   A Kustomization's path or component, a HelmRelease's chart or values file, or the from of an ArtifactGenerator is
#   not among the files of a source that is at hand. Flux reports the same, and deploys nothing of that object. A
#   source lacks symbolic links and what .sourceignore or spec.ignore hides.
# custom:
#   level: error
#   help: Correct the path, which starts at the root of the source.
#   example: |
#     kind: Kustomization
#     spec:
#       path: ./apps/prodution
package audit.rules.flux.path_not_found
