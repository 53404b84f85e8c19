# METADATA
# title: A field is misspelt, or indented at the wrong level
# description: >-
#   The key is no field of its mapping, but it is nearly one, is a field one level up or down, or has fallen out of a
#   map beside it. kubectl apply is refused, and a client that is not strict loses the key. The object is counted
#   without it, and if a figure depends on the field the namespace is marked incomplete.
# custom:
#   level: error
#   help: Correct the key or its indentation. Keys are case-sensitive.
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       Replicas: 4
#       template:
#         spec:
#           containers: [{name: app, image: web}]
package audit.rules.input.misspelt_field
