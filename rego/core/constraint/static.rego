# METADATA
# description: What is wrong with a constraint on any cluster. Such a constraint is not evaluated.
package audit.core.constraint.static

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.paths
import data.audit.core.constraint.scope

# Each of these maps a constraint's id to the reason, or is a set of ids.

invalid_path := {id: paths.parsed[entry.name].error | some id, entry in limits.entries; entry.name_at}

unknown_path := {id |
	some id, entry in limits.entries
	entry.name in paths.uncatalogued
	not entry.name in paths.recorded
}

range_in_recipe := {id |
	some id, entry in limits.entries
	documents.is_aicr(documents.by_id[entry.document])
	grammar[id] == "range"
}

invalid_value := {id: value_error(grammar[id], entry) |
	some id, entry in limits.entries
	entry.value_at
	not id in range_in_recipe
}

invalid_severity := {id |
	some id, entry in limits.entries
	not documents.severity(entry) in {"", "error", "warning"}
}

broken := union({
	object.keys(invalid_path), unknown_path, range_in_recipe, object.keys(invalid_value), invalid_severity,
	{id | some id, entry in limits.entries; entry.malformed},
})

grammar := {id: documents.grammar(entry) | some id, entry in limits.entries}

value_error("node-set", entry) := nodeset.parse(entry.value, documents.is_strict(documents.by_id[entry.document])).error

value_error("helm", entry) := constraint.parse_kube_version(entry.value).error

value_error("range", entry) := constraint.parse_range(entry.value).error

# AICR finds a bad operand only on a cluster where it reaches that term. It is a mistake on all of them.
value_error("expression", entry) := why if {
	why := constraint.parse_expression(entry.value).error
} else := [sprintf("%s needs a version, and %s is not one", [term.operator, documents.quoted(term.operand)]) |
	some term in constraint.parse_expression(entry.value).terms
	term.operator in {"<", "<=", ">", ">="}
	not term.version
][0]

# A finding at a constraint's name or value. A document given as --snapshot gets it only if the constraint applies,
# for otherwise a row would be an error with nothing to say why.
finding(entry, place, message) := {
	"at": place,
	"message": sprintf("%s: %s", [documents.by_id[entry.document].label, message]),
	"always": entry.id in scope.checked,
}
