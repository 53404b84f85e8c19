# METADATA
# title: A Kustomization deploys an encrypted Secret and does not decrypt it
# description: >-
#   The Secret has a sops key, and the Kustomization has no spec.decryption, so Flux refuses it. This is checked only
#   in a whole cluster, since a parent often patches decryption into every child.
# custom:
#   level: error
#   help: Add spec.decryption with the provider sops to the Kustomization.
#   example: |
#     kind: Secret
#     stringData: {password: "ENC[...]"}
#     sops: {}
package audit.rules.flux.missing_decryption
