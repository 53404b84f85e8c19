# METADATA
# title: A constraint cannot be decided from its reading
# description: >-
#   An ordering operator or a range met a reading that is not a version, a selector matches several items, or the
#   target is past a limit on the number of checks.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints, kindless/Chart]
#   help: Compare text with == or !=, or choose a field that tells the items apart.
#   example: |
#     apiVersion: aicr.run/v1alpha2
#     kind: Snapshot
#     measurements:
#       - type: OS
#         subtypes:
#           - subtype: release
#             data: {ID: ubuntu}
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: OS.release.ID, value: ">= 22"}
package audit.rules.constraint.unevaluable

import data.audit.core.constraint.documents
import data.audit.core.constraint.results
import data.audit.core.constraint.wording

# Whatever no other rule claims lands here, so that no error row goes without a finding.
target_findings contains wording.finding(result) if {
	some result in results.binding
	code := result.problem.code
	not code in {"missing-reading", "no-nodes", "truncated-nodes", "corrupt-labels"}
}

target_findings contains {
	"at": documents.at(documents.listed[0], ["kind"]),
	"message": sprintf("%s, so none is evaluated", [results.excess]),
	"help": "Split the snapshots or the recipes over several targets.",
	"always": true,
}
