# METADATA
# title: An expression is unlikely to mean what it says
# description: It is valid and is evaluated as written, but AICR's grammar reads it differently from how it looks.
# custom:
#   level: warning
#   needs: [recipe, audit.k8s.local/Constraints]
#   help: Rewrite the term as the message says.
#   example: |
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Constraints
#     metadata: {name: platform}
#     spec:
#       constraints:
#         - {name: K8s.server.version, value: "== 1.32"}
package audit.rules.constraint.suspicious_expression

import data.audit.core.constraint.documents
import data.audit.core.constraint.labels
import data.audit.core.constraint.limits
import data.audit.core.constraint.paths
import data.audit.core.constraint.static

target_findings contains finding if {
	some id, entry in limits.entries
	not id in static.broken
	some doubt in doubts(entry)
	finding := {"at": entry.value_at, "subject": doubt.about, "message": sprintf(
		"%s: in the value %s of %s, %s",
		[documents.by_id[entry.document].label, documents.quoted(entry.value), entry.name, doubt.why],
	)}
}

doubts(entry) := [{"about": "", "why": sprintf(
	"YAML drops the unquoted %s as a tag; quote the whole value",
	[entry.tag],
)}] if {
	entry.tag
} else := [] if {
	static.grammar[entry.id] != "expression"
} else := [{"about": "", "why": "the reading is value|nodes, which a bare value never equals"}] if {
	path := paths.parsed[entry.name].path
	[path.type, path.subtype] in {["NodeTopology", "label"], ["NodeTopology", "taint"]}
	not path.selector
	not contains(entry.value, "|")
	not labels.compared[entry.id]
} else := [{"about": concat("", [term.operator, term.operand]), "why": why(entry, term)} |
	some term in constraint.parse_expression(entry.value).terms
]

why(entry, term) := sprintf(
	"%s is compared as text; the operators are >=, <=, >, <, == and !=",
	[documents.quoted(term.operand)],
) if {
	substring(term.operand, 0, 1) in {"<", ">", "=", "!"}
} else := sprintf("%s ignores the suffix %s", [term.operator, documents.quoted(term.version.suffix)]) if {
	term.version.suffix != ""
	not orders_builds(term)
} else := sprintf(
	"%s has no operator, so it is compared as text with a version that starts with v; put == or >= before it",
	[documents.quoted(term.operand)],
) if {
	entry.name in kubernetes_versions
	term.operator == ""
	not startswith(term.operand, "v")
} else := sprintf(
	"%s %s compares with %s.0 alone; use >= and <= to cover every patch release",
	[term.operator, term.operand, term.operand],
) if {
	entry.name in kubernetes_versions
	term.operator in {"==", "!="}
	term.version.precision == 2
}

kubernetes_versions := {"K8s.server.version", "K8s.node.kubelet-version"}

orders_builds(term) if {
	not term.operator in {"==", "!="}
	term.version.gke_build
	term.version.precision == 3
}
