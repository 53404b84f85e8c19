# METADATA
# description: What a quota's spec limits, and why the API server would reject it. Both kinds of quota have one.
# custom:
#   needs: [quota]
package audit.core.quota.specs

import data.audit.core.place
import data.audit.core.pod.container
import data.audit.core.quota.keys
import data.audit.core.view

default _is_shared(_) := false

_is_shared(item) if item.type != "ResourceQuota"

_path(item) := ["spec", "quota"] if {
	_is_shared(item)
} else := ["spec"]

_spec(item) := object.get(item, _path(item), {})

_at(item, path) := view.at(item, array.concat(_path(item), path))

# By name, so that the order of the input does not decide which of them a message speaks of.
by_name(items) := [items[i] | some [_, i] in sort([[item.name, j] | some j, item in items])]

# A quota is `shared` if it holds for several namespaces together. Messages call it by its `title`.
accept(item) := {
	"id": item.id,
	"name": item.name,
	"label": item.label,
	"title": _title(item),
	"shared": _is_shared(item),
	"snapshot": item.snapshot,
	"scopes": array.flatten(_scope_lists(item)),
	"limits": limits,
	"ineffective": {key: _at(item, ["hard", key]) | some key, _ in hard_limits; not keys.canonical(key)},
	"used": object.get(item, ["status", "used"], {}),
} if {
	hard_limits := {key: hard | not _scope_unread(item); some key, hard in _spec(item).hard}
	limits := [{"written": key, "key": keys.canonical(key), "hard": hard, "at": _at(item, ["hard", key])} |
		some key, hard in hard_limits
	]
}

_title(item) := $`cluster quota "{item.name}"` if {
	_is_shared(item)
} else := $`quota "{item.name}"`

# With a placeholder in its scopes, what the quota sees is not known, so nothing is held against it.
_scope_unread(item) if {
	some problem in item.problems
	problem.path[count(_path(item))] in {"scopes", "scopeSelector"}
}

_scope_lists(item) := [] if {
	_scope_unread(item)
} else := [
	[{"scopeName": name, "operator": "Exists", "values": [], "path": ["scopes", i]} | some i, name in _spec(item).scopes],
	[object.union(term, {"path": ["scopeSelector", "matchExpressions", i]}) |
		some i, term in _spec(item).scopeSelector.matchExpressions
	],
]

# A set of {"at", "text"}.
faults(item) := union({
	{{"at": p.at, "text": view.complaint(p)} |
		some p in view.located(item, item.problems)
		view.refused(p)
		not view.left_to_base(p)
	},
	{{"at": _at_key(item, key), "text": _key_fault(key, hard)} | some key, hard in _spec(item).hard},
	{{"at": _at(item, term.path), "text": _scope_fault(item, term, list)} |
		some list in _scope_lists(item)
		some term in list
	},
})

_key_fault(key, hard) := $`"{key}" is not a resource that a quota can limit{_hint(key)}` if {
	not contains(key, "/")
	not keys.canonical(key)
} else := $`"{key}" is not a valid name` if {
	not container.qualified(key)
} else := $"{key} is {hard}, but must be a whole number" if {
	not quantity.is_whole(hard)
	keys.counts_things(key)
}

_at_key(item, key) := place.key(_at(item, ["hard", key])) if {
	not keys.canonical(key)
} else := _at(item, ["hard", key])

default _hint(_) := ""

_hint(key) := $`; did you mean "{keys.nearest(key)}"?` if keys.nearest(key)

_compute := {"pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}

# The keys without a slash that each scope can carry.
_carries := {
	"BestEffort": {"pods"},
	"NotBestEffort": _compute,
	"Terminating": _compute,
	"NotTerminating": _compute,
	"PriorityClass": _compute,
	"CrossNamespacePodAffinity": _compute,
	"VolumeAttributesClass": {"persistentvolumeclaims", "requests.storage"},
}

_scope_fault(item, term, list) := $`"{term.scopeName}" is not a scope; use {concat(", ", object.keys(_carries))}` if {
	not _carries[term.scopeName]
} else := $"the scopes {term.scopeName} and {other.scopeName} exclude each other" if {
	some other in list
	term.scopeName == concat("", ["Not", other.scopeName])
} else := $`the scope {term.scopeName} takes only the operator Exists, not "{term.operator}"` if {
	term.operator != "Exists"
	not term.scopeName in {"PriorityClass", "VolumeAttributesClass"}
} else := $`"{term.operator}" is not an operator; use In, NotIn, Exists or DoesNotExist` if {
	not term.operator in {"In", "NotIn", "Exists", "DoesNotExist"}
} else := $"the operator {term.operator} needs values" if {
	term.operator in {"In", "NotIn"}
	term.values == []
} else := $"the operator {term.operator} takes no values" if {
	term.operator in {"Exists", "DoesNotExist"}
	term.values != []
} else := $`the scope {term.scopeName} cannot be applied to {concat(", ", foreign)}` if {
	foreign := {key | some key, _ in _spec(item).hard; not contains(key, "/")} - _carries[term.scopeName]
	foreign != set()
}
