# METADATA
# title: An object that a Kustomization deploys has no namespace
# description: >-
#   Unlike kubectl, Flux has no default namespace. It refuses the object, and with it all others of the Kustomization.
#   The object is still audited, in the namespace of --namespace.
# custom:
#   level: error
#   help: Set metadata.namespace, the namespace of the kustomization, or the Kustomization's targetNamespace.
#   example: |
#     kind: Deployment
#     metadata: {name: web}
package audit.rules.flux.missing_namespace
