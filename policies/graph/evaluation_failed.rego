# METADATA
# title: Expression fails when it is evaluated
# description: >-
#   The definition compiles, but with these values an expression fails, gives something that its field cannot hold,
#   or passes a limit. The node creates nothing.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Correct the expression, or constrain the instance's fields so that it cannot fail.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {port: integer | default=80}}
#       resources:
#         - id: config
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: "${string(8080 / schema.spec.port)}"}
#     ---
#     apiVersion: kro.run/v1
#     kind: Site
#     metadata: {name: blog, namespace: shop}
#     spec: {port: 0}
package audit.rules.graph.evaluation_failed

import data.audit.core.graph.codes

target_findings contains problem if some problem in kro.problems("evaluation-failed")

# A problem that no rule claims must not pass unseen.
target_findings contains problem if {
	some code in kro.codes()
	not code in codes.claimed
	some problem in kro.problems(code)
}
