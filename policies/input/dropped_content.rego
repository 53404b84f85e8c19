# METADATA
# title: kubectl would silently lose an object
# description: >-
#   kubectl applies part of the file and exits 0. The causes are two objects with no "---" between them, content after
#   "...", lines that end in CR alone, and several JSON objects after a comment. The audit reads what kubectl reads.
# custom:
#   level: error
#   help: Put a line with "---" between the objects.
#   example: |
#     apiVersion: v1
#     kind: ConfigMap
#     metadata: {name: first}
#     apiVersion: v1
#     kind: ConfigMap
#     metadata: {name: second}
package audit.rules.input.dropped_content
