# METADATA
# description: >-
#   The containers that an injector adds, and their sizes. A size is {"given", "places"}, each with `requests` and
#   `limits` by resource. It is made from values, each {"kind", "name", "amount"} and perhaps the place `at`.
# custom:
#   needs: [annotated]
package audit.core.injector.sizes

import data.audit.core.pod.container

# The quantity as the API server stores it. Undefined for anything that it would refuse.
amount(written) := quantity.round_up(parsed) if {
	parsed := quantity.parse(written).value
	quantity.compare(parsed, 0) >= 0
}

# The same for the text of an annotation or a variable, in which no white space is passed over.
text_amount(text) := amount(text) if {
	is_string(text)
	trim_space(text) == text
}

# Of several values for one request or limit there may be only one.
of(values) := {
	"given": {kind: {v.name: v.amount | some v in values; v.kind == kind} | some kind in _kinds},
	"places": {kind: {v.name: v.at | some v in values; v.kind == kind} | some kind in _kinds},
}

_kinds := ["requests", "limits"]

# The value that a setting gives to an entry of an injector's `sizes`. Undefined if it is no quantity.
value(entry, setting) := {"kind": entry.kind, "name": entry.name, "amount": read, "at": setting.at} if {
	read := text_amount(setting.value)
}

# The annotations leave nothing of cpu and memory to the configuration.
all_annotated(annotated) if count([entry | some [entry, _] in annotated; entry.name in {"cpu", "memory"}]) == 4

# A container in the form of audit.core.pod.injectors. The position is one of those below. The source is its `sidecar`:
# {"injector", "at", "sizes"}, and perhaps "configuration", "advice" and "guess".
injected(name, position, size, source) := {
	"name": name,
	"role": position.role,
	"list": position.list,
	"first": position.first,
	"requests": container.requests(size.given),
	"limits": container.limits(size.given),
	"given": size.given,
	"places": size.places,
	"sidecar": source,
}

ordinary := {"list": "containers", "role": "app", "first": false}

first_init := {"list": "initContainers", "role": "init", "first": true}

last_init := {"list": "initContainers", "role": "init", "first": false}

first_native := {"list": "initContainers", "role": "sidecar", "first": true}

last_native := {"list": "initContainers", "role": "sidecar", "first": false}
