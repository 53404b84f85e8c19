# METADATA
# title: Items of a forEach would share one name
# description: >-
#   Each item must make a different object, so every iterator has to appear in the name or the namespace.
# custom:
#   level: error
#   hides: yield
#   needs: [graph]
#   help: >-
#     Use the iterator in metadata.name.
#   example: |
#     apiVersion: kro.run/v1alpha1
#     kind: ResourceGraphDefinition
#     metadata: {name: site}
#     spec:
#       schema: {apiVersion: v1, kind: Site, spec: {zones: "[]string"}}
#       resources:
#         - id: config
#           forEach: [{zone: "${schema.spec.zones}"}]
#           template:
#             apiVersion: v1
#             kind: ConfigMap
#             metadata: {name: site}
#             data: {value: "${zone}"}
package audit.rules.graph.iterator_not_in_name

target_findings contains problem if some problem in kro.problems("iterator-not-in-name")
