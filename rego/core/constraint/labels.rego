# METADATA
# description: The constraints that compare a node label as a version, on each node that has it.
package audit.core.constraint.labels

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.paths

# By constraint: the label's key. AICR's recipes are not among them, since AICR compares the text value|nodes.
compared := {id: path.key |
	some id, entry in limits.entries
	documents.by_id[entry.document].kind == "Constraints"
	path := paths.parsed[entry.name].path
	[path.type, path.subtype] == ["NodeTopology", "label"]
	not path.selector
	_compares_versions(entry.value)
}

_compares_versions(value) if constraint.is_range(value)

_compares_versions(value) if {
	some term in constraint.parse_expression(value).terms
	term.operator != ""
	regex.match(`^v?\d+(\.\d+){0,2}([-+][^|]*)?$`, term.operand)
}
