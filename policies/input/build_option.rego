# METADATA
# title: A build needs a flag of kustomize
# description: >-
#   A kustomization reads a file from outside its own directory. It was built, as Flux builds it, but the kustomize
#   command refuses it by default. A run has this note once, at the first such entry.
# custom:
#   level: note
#   help: Wherever you run kustomize build on it, pass --load-restrictor LoadRestrictionsNone.
#   example: |
#     # production/kustomization.yaml
#     resources: [../common/web.yaml]
package audit.rules.input.build_option
