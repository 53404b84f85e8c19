# METADATA
# title: A file cannot be opened
# description: >-
#   A file or directory under an audited path cannot be read, or is a broken link. It may hold objects of any
#   namespace, so every sum of the target is marked incomplete.
# custom:
#   level: error
#   help: Restore the file or its permissions, or remove the link.
#   example: |
#     # ln -s missing.yaml apps/web.yaml; audit apps
package audit.rules.input.unreadable
