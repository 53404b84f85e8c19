# METADATA
# title: Flux cannot act on an object as it is written
# description: >-
#   A Kustomization has no sourceRef, or a HelmRelease has both or neither of chart and chartRef; these two are
#   checked only in a whole cluster, since a parent may patch them in. Or a value under substitute is no string, a
#   variable has a name that Flux refuses, or a required key of valuesFrom is missing or is not YAML. The object
#   deploys nothing.
# custom:
#   level: error
#   help: Correct the field that the message names.
#   example: |
#     kind: Kustomization
#     spec:
#       postBuild:
#         substitute: {REPLICAS: 3}
package audit.rules.flux.invalid_object
