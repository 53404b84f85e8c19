# METADATA
# title: Kind has no schema among the inputs
# description: >-
#   The node's fields, and the expressions that read them, are not checked.
# custom:
#   level: note
#   needs: [graph]
#   help: >-
#     Pass the CRD with --snapshot.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: integer | default=80}}
#       resources:
#         - id: bucket
#           template: {apiVersion: storage.example.com/v1, kind: Bucket, metadata: {name: site}}
package audit.rules.graph.unknown_kind

target_findings contains problem if some problem in kro.problems("unknown-kind")
