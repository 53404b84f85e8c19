# METADATA
# title: Kustomization or chart cannot be built
# description: >-
#   What it would deploy is unknown, so none of that was audited and every sum of the target is incomplete.
# custom:
#   level: error
#   help: "Fix the line that the message names, or pipe your own build: kustomize build DIR | audit --source-dir DIR -"
#   example: |
#     # kustomization.yaml
#     resources: [deleted.yaml]
package audit.rules.input.build_failed
