# METADATA
# title: Nothing was audited
# description: >-
#   The run read no Kubernetes object. A check that looked at nothing must not pass: the usual cause is a wrong path, or
#   a renderer that failed before the pipe.
# custom:
#   level: error
#   help: >-
#     Check the paths and the command that feeds the pipe.
#     With --verbose, each skipped file is listed with its reason.
#   example: |
#     # kustomize failed, and printed no manifest
package audit.rules.input.no_objects
