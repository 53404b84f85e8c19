# METADATA
# title: A template was given instead of its output
# description: >-
#   A Helm chart, a template or a kustomization that changes its resources says what will be deployed only once it is
#   rendered. What could not be read as it stands was not audited.
# custom:
#   level: warning
#   help: Render it first, and pipe the output to "audit -".
#   example: |
#     apiVersion: v1
#     kind: ConfigMap
#     metadata:
#       name: {{ .Release.Name }}
package audit.rules.input.unrendered
