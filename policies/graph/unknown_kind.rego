# METADATA
# title: Kind has no schema among the inputs
# description: >-
#   The node's fields, and the expressions that read them, are not checked.
# custom:
#   level: note
#   needs: [graph]
#   help: >-
#     Pass the CRD with --snapshot. Or name it in its project's repository under snapshots in .audit.yaml, as
#     https://HOST/ORG/REPO//config/crd/bases/*.yaml?ref=TAG, and run audit fetch.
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

import data.audit.core.unfetched

target_findings contains problem if {
	not unfetched.may_hold_definitions
	some problem in kro.problems("unknown-kind")
}
