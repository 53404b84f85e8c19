# METADATA
# description: Which charges a quota sees.
package audit.core.quota.scopes

# A charge must satisfy every term. So a scoped quota sees only pods or, with VolumeAttributesClass, only claims.
sees(quota, charge) if {
	every term in quota.scopes {
		_holds(term, charge)
	}
}

# Equal for the charges that every quota sees alike.
class(charge) := concat(" ", ["pod", concat(",", charge.pod.scopes), charge.pod.priority_class]) if {
	charge.pod
} else := concat(" ", ["claim", charge.claim])

_holds(term, charge) if term.scopeName in charge.pod.scopes

_holds(term, charge) if {
	term.scopeName == "PriorityClass"
	_selects(term, charge.pod.priority_class)
}

_holds(term, charge) if {
	term.scopeName == "VolumeAttributesClass"
	_selects(term, charge.claim)
}

_selects(term, name) if {
	term.operator == "Exists"
	name != ""
}

_selects(term, "") if term.operator in {"DoesNotExist", "NotIn"}

_selects(term, name) if {
	term.operator == "In"
	name != ""
	name in term.values
}

# A placeholder may yet be one of the values.
_selects(term, name) if {
	term.operator == "NotIn"
	not contains(name, "${")
	not name in term.values
}

# As a report shows them.
described(quota) := [_text(term) | some term in quota.scopes]

_text(term) := term.scopeName if {
	term.operator == "Exists"
} else := trim_space($`{term.scopeName} {term.operator} {concat(", ", term.values)}`)
