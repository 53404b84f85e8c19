# METADATA
# title: Built-in group has no such kind or version
# description: >-
#   Kubernetes does not serve this apiVersion and kind, so the definition never becomes active.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Correct the kind, or use a version that is still served.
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
#             kind: ConfigMpa
#             metadata: {name: site}
#             data: {value: a}
package audit.rules.graph.no_such_kind

target_findings contains problem if some problem in kro.problems("no-such-kind")
