# METADATA
# title: A document cannot be parsed
# description: >-
#   kubectl cannot parse the document, or it is past a limit on size, nesting or aliases. It is left out, the other
#   documents are still audited, and every sum of the target is marked incomplete.
# custom:
#   level: error
#   help: Correct the YAML or JSON at this line.
#   example: |
#     apiVersion: v1
#     kind: ConfigMap
#     metadata: {name: banner}
#     data:
#       text: Notice: closed on Sunday
package audit.rules.input.parse_error
