# METADATA
# title: A kustomization needs a flag that Argo CD is not given
# description: >-
#   The installation's kustomize build options lack --enable-helm or --load-restrictor LoadRestrictionsNone, and a
#   build needs it. It is audited as if the flag were set.
# custom:
#   level: warning
#   help: Add the flag to kustomize.buildOptions in argocd-cm.
#   example: |
#     kind: ConfigMap
#     metadata:
#       name: argocd-cm
#     data:
#       kustomize.buildOptions: --enable-alpha-plugins
package audit.rules.argocd.build_option
