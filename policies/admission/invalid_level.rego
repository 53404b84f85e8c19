# METADATA
# title: A Namespace has a Pod Security label that the API server refuses
# description: >-
#   The labels `enforce`, `warn` and `audit` under `pod-security.kubernetes.io/` take exactly `privileged`, `baseline`
#   or `restricted`, and their `-version` labels take `latest` or `v1.N`. No pod of such a namespace is checked.
# custom:
#   level: error
#   help: Write the level in lower case, and a version as in v1.34.
#   kinds: [Namespace]
#   needs: [secured]
#   example: |
#     apiVersion: v1
#     kind: Namespace
#     metadata:
#       name: shop
#       labels: {pod-security.kubernetes.io/enforce: Restricted}
package audit.rules.admission.invalid_level

import data.audit.core.admission.levels
import data.audit.core.view

object_findings contains {"at": ["metadata", "labels", label.key], "message": message} if {
	item := shape.read(input._audit.id)
	some label in levels.policy(item).refused
	value := inventory.at(view.at(item, ["metadata", "labels", label.key]))
	message := $"{item.label} will be refused: its label {label.key} {_quoted(value)}{label.why}"
}

# An unquoted 1.30 is the number 1.3, which nobody wrote.
_quoted(value) := $`is "{value}", but ` if {
	is_string(value)
} else := ""
