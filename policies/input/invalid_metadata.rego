# METADATA
# title: A name, namespace, label or annotation is refused
# description: >-
#   YAML reads an unquoted 1.10, no or on as a number or a boolean. Names, namespaces, labels and annotations must be
#   strings, in a pod template too, so the object is refused. So is one of a known kind that has no name, and one whose
#   namespace is no DNS label.
# custom:
#   level: error
#   help: Put the value in quotes.
#   example: |
#     apiVersion: v1
#     kind: ConfigMap
#     metadata:
#       name: settings
#       labels: {version: 1.10}
package audit.rules.input.invalid_metadata
