# METADATA
# title: A constraint's value does not parse
# description: >-
#   The expression, range, node-set predicate or kubeVersion is empty or malformed, so it holds on no cluster.
# custom:
#   level: error
#   needs: [recipe, audit.k8s.local/Constraints, kindless/Chart]
#   help: Write an expression such as ">= 1.32.4", "!= cos" or ">= 1.30 < 1.34 || >= 1.35".
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: K8s.server.version, value: ">= 1.30 || >= latest"}
package audit.rules.constraint.invalid_expression

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.static

target_findings contains finding if {
	some id, why in static.invalid_value
	entry := limits.entries[id]
	finding := object.union(static.finding(entry, entry.value_at, message(entry, why)), advice(entry))
}

message(entry, why) := sprintf("kubeVersion %s blocks every install: %s", [documents.quoted(entry.value), why]) if {
	static.grammar[entry.id] == "helm"
} else := sprintf(
	"the value of %s is empty; quote a value that starts with ! or >, as YAML reads !key as a tag",
	[documents.quoted(entry.name)],
) if {
	trim_space(entry.value) == ""
} else := sprintf(
	"the value %s of %s is invalid: %s",
	[documents.quoted(entry.value), documents.quoted(entry.name), why],
)

advice(entry) := {"help": remedies[static.grammar[entry.id]]} if {
	static.grammar[entry.id] != "expression"
} else := {}

remedies := {
	"node-set": `Write key=value or "!key". Outside alpha recipes any label selector will do.`,
	"range": `Write a semver range such as "^1.32", "1.33.x" or ">= 1.30, < 1.34".`,
	"helm": `Write a semver range such as ">= 1.30.0-0". Equality is a single =.`,
}
