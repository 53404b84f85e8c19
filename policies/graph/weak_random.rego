# METADATA
# title: Seeded string is weaker than its length
# description: >-
#   random.seededString repeats itself after 8 characters, and anyone who knows the seed can compute it.
# custom:
#   level: warning
#   needs: [graph]
#   help: >-
#     Do not use it for a secret. For a longer name, join strings from different seeds.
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
#             data: {value: "${random.seededString(24, schema.metadata.uid)}"}
package audit.rules.graph.weak_random

target_findings contains problem if some problem in kro.problems("weak-random")
