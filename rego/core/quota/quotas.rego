# METADATA
# description: The namespace's ResourceQuotas, as the API server would take or reject them.
# custom:
#   needs: [ResourceQuota]
package audit.core.quota.quotas

import data.audit.core.pod.container
import data.audit.core.quota.keys
import data.audit.core.view

items := shape.list("ResourceQuota", input._audit.namespace)

# By the quota's id: a set of {"at", "text"}.
faults := {item.id: found | some item in items; found := _faults(item); found != set()}

# By name, so that the order of the input does not decide which of them a message speaks of.
accepted := [_accept(items[i]) | some [_, i] in sort([[item.name, j] | some j, item in items; not faults[item.id]])]

_accept(item) := {
	"id": item.id,
	"name": item.name,
	"label": item.label,
	"snapshot": item.snapshot,
	"scopes": array.flatten(_scope_lists(item)),
	"limits": limits,
	"ineffective": object.keys(hard_limits) - {limit.written | some limit in limits},
	"used": object.get(item, ["status", "used"], {}),
} if {
	hard_limits := {key: hard | not _scope_unread(item); some key, hard in item.spec.hard}
	limits := [{"written": key, "key": keys.canonical(key), "hard": hard} | some key, hard in hard_limits]
}

# [{"scopes", "values"}]: what every container of the pods in those scopes must set, as [quota name, kind, name, key].
# Of the quotas with equal scopes that require a value, the first stands for the rest.
requirements := [{"scopes": alike[0].scopes, "values": _required(alike)} |
	some alike in pairs.group([[_scope_key(quota), quota] | some quota in accepted])
]

_scope_key(quota) := json.marshal({[term.scopeName, term.operator, term.values] | some term in quota.scopes})

_required(alike) := [[first, kind, name, key] |
	some key, [kind, name] in _must_be_set
	first := [quota.name | some quota in alike; quota.limits[_].key == key][0]
]

_must_be_set := {
	"requests.cpu": ["requests", "cpu"], "requests.memory": ["requests", "memory"],
	"limits.cpu": ["limits", "cpu"], "limits.memory": ["limits", "memory"],
}

# With a placeholder in its scopes, what the quota sees is not known, so nothing is held against it.
_scope_unread(item) if {
	some problem in item.problems
	problem.path[1] in {"scopes", "scopeSelector"}
}

_scope_lists(item) := [] if {
	_scope_unread(item)
} else := [
	[{"scopeName": name, "operator": "Exists", "values": [], "path": ["spec", "scopes", i]} |
		some i, name in item.spec.scopes
	],
	[object.union(term, {"path": ["spec", "scopeSelector", "matchExpressions", i]}) |
		some i, term in item.spec.scopeSelector.matchExpressions
	],
]

_faults(item) := union({
	{{"at": view.at(item, p.path), "text": view.complaint(p)} | some p in item.problems; view.refused(p)},
	{{"at": view.at(item, ["spec", "hard", key]), "text": _key_fault(key, hard)} | some key, hard in item.spec.hard},
	{{"at": view.at(item, term.path), "text": _scope_fault(item, term, list)} |
		some list in _scope_lists(item)
		some term in list
	},
})

_key_fault(key, hard) := $`"{key}" is not a resource that a quota can limit` if {
	not contains(key, "/")
	not keys.canonical(key)
} else := $`"{key}" is not a valid name` if {
	not container.qualified(key)
} else := $"{key} is {hard}, but must be a whole number" if {
	not quantity.is_whole(hard)
	keys.counts_things(key)
}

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
	foreign := {key | some key, _ in item.spec.hard; not contains(key, "/")} - _carries[term.scopeName]
	foreign != set()
}
