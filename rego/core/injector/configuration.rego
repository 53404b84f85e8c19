# METADATA
# description: Finds an injector's configuration among the inputs, and says what follows if there is none.
# custom:
#   needs: [annotated]
package audit.core.injector.configuration

import data.audit.core.injector.asked
import data.audit.core.view

# An object that may configure an injector, with the path of the field that does. Its settings are null if it does not
# parse. Of those that have one `rank`, and are manifests or else snapshots, the lowest count.
candidate(item, path, rank, settings) := {
	"label": item._audit.label,
	"rank": [item._audit.snapshot, rank],
	"at": {"object": item._audit.id, "path": path},
	"settings": settings,
}

# {"settings", "label"}, with `at` if it is a manifest. If none counts, the defaults and `why_assumed`.
chosen([], defaults) := {"settings": defaults, "why_assumed": "its configuration is not among the inputs"}

chosen(candidates, defaults) := _decided([each | some each in candidates; each.rank == best], defaults) if {
	best := min([each.rank | some each in candidates])
}

_decided(candidates, defaults) := {"settings": defaults, "why_assumed": why} if {
	why := _fault(candidates)
} else := object.filter(first, ["settings", "label"]) if {
	first := candidates[0]
	first.rank[0]
} else := object.filter(candidates[0], ["settings", "label", "at"])

_fault(candidates) := $"a setting of {min(labels)} is a placeholder or cannot be read" if {
	labels := {each.label | some each in candidates; not _is_readable(each.settings)}
	labels != set()
} else := $`{concat(" and ", {each.label | some each in candidates})} differ` if {
	count({each.settings | some each in candidates}) > 1
}

_is_readable(settings) if {
	settings != null
	not view.not_known_yet(json.marshal(settings))
	not contains(json.marshal(settings), `\u003cpending: `)
}

# The `sidecar` of the containers that an injector adds on a trigger. It is sure of their size if nothing of that comes
# from the configuration.
source(catalog, configured, trigger, sure) := {
	"injector": catalog.name,
	"at": trigger.at,
	"trigger": holder(trigger),
	"sizes": catalog.sizes,
	"advice": catalog.advice,
	"guess": guess(catalog, trigger, configured.why_assumed, catalog.cure),
} if {
	configured.why_assumed
	not sure
} else := {
	"injector": catalog.name,
	"at": object.get(configured, "at", trigger.at),
	"trigger": holder(trigger),
	"sizes": catalog.sizes,
	"advice": catalog.advice,
	"configuration": object.get(configured, "label", ""),
}

# The label of the object that holds a trigger, or "" if that is the workload.
holder(trigger) := asked.namespace.label if {
	trigger.at.object == asked.namespace.id
} else := object.get(trigger, "holder", "")

# Why the size of containers is only assumed, in the form of audit.core.pod.guesses.
guess(catalog, trigger, why, cure) := {
	"what": $"the containers that {catalog.title} injects",
	"at": trigger.at,
	"why": why,
	"cure": cure,
}

# The value at a path of a tree, unless it is null or empty.
setting(tree, path, otherwise) := value if {
	value := object.get(tree, path, null)
	not value in {null, "", [], {}}
} else := otherwise

# Each step of the path leads to a mapping or to nothing. A placeholder or a slip there would hide the settings below.
has_section(tree, path) if {
	every length in numbers.range(1, count(path)) {
		is_object(setting(tree, array.slice(path, 0, length), {}))
	}
}

# It has the types of a label selector, without which the selector builtins fail.
is_selector(written) if {
	is_object(written)
	labels := _field(written, "matchLabels", {})
	is_object(labels)
	_are_strings(labels)
	terms := _field(written, "matchExpressions", [])
	is_array(terms)
	every term in terms {
		is_object(term)
		values := _field(term, "values", [])
		is_array(values)
		_are_strings(array.concat([_field(term, "key", ""), _field(term, "operator", "")], values))
	}
}

_field(entry, name, otherwise) := entry[name] if {
	entry[name] != null
} else := otherwise

_are_strings(values) if {
	every value in values {
		type_name(value) in {"string", "null"}
	}
}

# The literal variables of a container. One that is set otherwise is null.
variables(written) := {entry.name: _last_value(written, entry.name) | some entry in written.env}

_last_value(written, name) := _literal(array.reverse([entry | some entry in written.env; entry.name == name])[0])

_literal(entry) := null if {
	is_object(entry.valueFrom)
} else := $`{setting(entry, "value", "")}`
