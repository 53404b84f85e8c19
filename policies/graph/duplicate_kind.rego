# METADATA
# title: Two definitions make the same kind
# description: >-
#   A kind has one CRD, so only the definition that is applied first becomes active.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Give one of them another kind or group.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec: {schema: {apiVersion: v1, kind: Site}}
#     ---
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: new-site}
#     spec: {schema: {apiVersion: v2, kind: Site}}
package audit.rules.graph.duplicate_kind

target_findings contains problem if some problem in kro.problems("duplicate-kind")
