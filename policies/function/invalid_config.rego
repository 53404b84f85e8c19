# METADATA
# title: The function's configuration is invalid
# description: >-
#   The functionConfig has an unknown key, a bad value, or a path that cannot be read. Nothing was audited, and the
#   exit code is 2.
# custom:
#   level: error
#   help: Correct the key. Paths are relative to the directory in which the function runs.
#   example: |
#     apiVersion: config.kubernetes.io/v1
#     kind: ResourceList
#     items: []
#     functionConfig: {apiVersion: audit.k8s.local/v1alpha1, kind: Audit, spec: {failOn: errors}}
package audit.rules.function.invalid_config
