# METADATA
# title: A Flux object names another that is not in its cluster
# description: >-
#   A source or a dependency is not among the objects of a whole cluster in which every Kustomization was built. Or
#   valuesFrom or substituteFrom names a ConfigMap or Secret to which kustomize gave a hash suffix. Flux waits for the
#   object for ever, unless something else creates it.
# custom:
#   level: warning
#   help: Correct the name, or put the object in a --snapshot if something else creates it.
#   example: |
#     kind: HelmRelease
#     spec:
#       dependsOn: [{name: postgress}]
package audit.rules.flux.missing_reference
