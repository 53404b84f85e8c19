# METADATA
# description: What the API server refuses of the change to `input`.
package audit.core.update.refusals

import data.audit.catalog.update.fixed_fields
import data.audit.core.update.conditions
import data.audit.core.update.copies

# [{"field", "why", "forbidden"}], with the field that is written first at the front.
found := _of_kind if not copies.never_created

_of_kind := _of_catalog if fixed_fields[input._audit.type]

_of_kind := _of_transition_rules if not fixed_fields[input._audit.type]

_of_catalog := [{"field": field, "why": why, "forbidden": object.get(entry, "forbidden", false)} |
	some field in copies.fields
	some entry in fixed_fields[input._audit.type]
	some fixed in entry.fields
	_lies_within(field.path, fixed)
	not _is_excepted(field, entry)
	every condition in object.get(entry, "when", []) {
		conditions.holds(condition, split(fixed, "."), field)
	}
	why := object.get(entry, "why", $"{fixed} cannot change")
]

_of_transition_rules := [{"field": field, "why": _rule_text(rule), "forbidden": false} |
	some rule in update.failed_rules(input._audit.id)
	some field in rule.fields
]

_rule_text(rule) := $"a rule of its kind says: {rule.message}" if rule.message != ""

_rule_text(rule) := "it breaks a rule of its kind" if rule.message == ""

_is_excepted(field, entry) if {
	some exception in entry.except
	_lies_within(field.path, exception)
}

_lies_within(path, dotted) if {
	every i, step in split(dotted, ".") {
		step in {"*", path[i]}
	}
}

# The place of the first refused value.
at := found[0].field.at

# Each different reason, once.
reasons := [refusal.why | some i, refusal in found; not _said_before(i)]

_said_before(i) if {
	some earlier in array.slice(found, 0, i)
	earlier.why == found[i].why
}

# Each field with its two values, and then any reason that the message has no room for.
notes := array.concat(_field_notes, [$"also, {why}" | some why in array.slice(reasons, 1, count(reasons))])

_field_notes := [_note(refusal.field) | some i, refusal in found; _is_changed(refusal.field); not _named_before(i)]

_named_before(i) if {
	some earlier in array.slice(found, 0, i)
	earlier.field.name == found[i].field.name
}

_is_changed(field) if {field.was, field.is} != {""}

_note(field) := $"{field.name} was not set, and is now {field.is}" if {
	field.was == ""
} else := $"{field.name} was {field.was}, and is removed" if {
	field.is == ""
} else := $"{field.name} has another value, which is not shown" if {
	field.was == field.is
} else := $"{field.name} was {field.was}, and is now {field.is}"
