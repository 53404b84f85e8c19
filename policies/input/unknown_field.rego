# METADATA
# title: A key is not in the schema of its kind
# description: >-
#   kubectl apply is refused, unless the cluster is newer than the schema that audit has. The object is counted without
#   the key. This rule also reports a likely slip where there is no schema to confirm it, or where the user cannot edit
#   the file and no figure depends on the field.
# custom:
#   level: warning
#   help: Remove or correct the key. If the cluster does have this field, waive the finding or update the CRD.
#   example: |
#     apiVersion: v1
#     kind: Service
#     metadata: {name: web}
#     spec:
#       ports: [{port: 80}]
#       warmUp: true
package audit.rules.input.unknown_field
