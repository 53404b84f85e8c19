# METADATA
# description: The namespace's LimitRanges, as the API server would complete, take or reject them.
# custom:
#   needs: [LimitRange, application]
package audit.core.quota.limit_ranges

import data.audit.core.place
import data.audit.core.pod.container
import data.audit.core.quota.keys
import data.audit.core.reservation.tenant_limits
import data.audit.core.view

items := shape.list("LimitRange", input._audit.namespace)

_entries(item) := [object.union(known, {"at": at, "label": item.label, "written": entry}) |
	some i, entry in item.spec.limits
	unread := [p.path | some p in item.problems; p.path[2] == i]
	[path | some path in unread; _hides_type(path)] == []
	known := _known(entry, unread)
	at := view.at(item, ["spec", "limits", i])
]

# The field that could not be read is an item's type, or holds whole items.
_hides_type(path) if array.slice(path, 3, 4) in {[], ["type"]}

# A value that is not known yet goes through completion as null, so that no other stands in for it.
# It is then left out, and listed as [field, name] in `unknown`.
_known(entry, []) := object.union(_completed(entry), {"unknown": []})

_known(entry, unread) := object.union(json.remove(completed, unknown), {"unknown": unknown}) if {
	unread != []
	blanks := [{path[3]: {name: null}} | some path in unread; some name in _names_at(path)]
	completed := _completed(object.union_n(array.concat([entry], blanks)))
	unknown := [[field, name] | some field, by_name in completed; some name, amount in by_name; amount == null]
}

# A placeholder for more than one quantity could hold any of the usual resources.
_names_at(path) := {path[4]} if {
	count(path) == 5
} else := container.ordinary | {"storage"}

# So `max` alone makes every bare container request that much.
_completed(entry) := object.union(entry, {"default": limits, "defaultRequest": requests}) if {
	entry.type == "Container"
	limits := object.union(entry.max, entry.default)
	requests := object.union_n([entry.min, limits, entry.defaultRequest])
} else := entry

# By the LimitRange's id: a set of {"at", "text"}.
faults := {item.id: found | some item in items; found := _faults(item); found != set()}

accepted := array.concat(_implied, [entry | some item in items; not faults[item.id]; some entry in _entries(item)])

_implied := [object.union(_known(range.item, []), {"at": range.at, "label": range.label, "written": range.item}) |
	range := tenant_limits.implied
]

# The namespace has a LimitRange, written or implied.
exist if items != []

exist if _implied != []

_faults(item) := unreadable if {
	unreadable := {{"at": view.at(item, p.path), "text": view.complaint(p)} | some p in item.problems; view.refused(p)}
	unreadable != set()
} else := {{"at": entry.at, "text": _fault(entry, array.slice(entries, 0, i))} | some i, entry in entries} if {
	entries := _entries(item)
}

_fault(entry, earlier) := $`"{entry.type}" is not a type of limit; use Container, Pod or PersistentVolumeClaim` if {
	not entry.type in {"Container", "Pod", "PersistentVolumeClaim"}
	not _custom_type(entry.type)
} else := $"there are two items of type {entry.type}" if {
	entry.type in {other.type | some other in earlier}
} else := "an item of type Pod cannot have defaults" if {
	entry.type == "Pod"
	object.union(entry.default, entry.defaultRequest) != {}
} else := "an item of type PersistentVolumeClaim needs a min or a max for storage" if {
	entry.type == "PersistentVolumeClaim"
	not entry.min.storage
	not entry.max.storage
	entry.unknown == []
} else := array.flatten([
	[$`"{name}" is not a resource that an item of type {entry.type} can limit` |
		some field in array.concat(_order, ["maxLimitRequestRatio"])
		some name, _ in entry[field]
		not _can_limit(entry.type, name)
	],
	_disorder(entry),
	[_ratio_fault(entry, name) | some name, _ in entry.maxLimitRequestRatio],
	[$"the defaultRequest of {name} must equal its default, as it cannot be overcommitted" |
		some name in amounts.above(entry.default, entry.defaultRequest)
		regex.match(`^hugepages-|/`, name)
		not container.reserved(name)
	],
])[0]

_custom_type(type) if {
	contains(type, "/")
	container.qualified(type)
}

_can_limit(_, name) if container.known(name)

_can_limit(type, "storage") if not type in {"Container", "Pod"}

_can_limit(type, name) if {
	not type in {"Container", "Pod"}
	keys.canonical(name)
}

_order := ["min", "defaultRequest", "default", "max"]

_disorder(entry) := [_above(entry, name, low, high) |
	some i, low in _order
	some high in array.slice(_order, i + 1, 4)
	some name in amounts.above(entry[low], entry[high])
]

_above(entry, name, low, high) := $"the {low} of {name}, {entry[low][name]}, is above its {high}, {entry[high][name]}"

_ratio_fault(entry, name) := $"the maxLimitRequestRatio of {name} is below 1" if {
	quantity.compare(entry.maxLimitRequestRatio[name], 1) < 0
} else := $"the maxLimitRequestRatio of {name} is above max/min, {entry.max[name]}/{entry.min[name]}" if {
	quantity.compare_ratio(entry.max[name], entry.min[name], entry.maxLimitRequestRatio[name]) < 0
}

# What each Container item offers for a missing request or limit, in input order.
_offers(field, name) := [{"amount": entry[field][name], "label": entry.label, "at": _written_at(entry, field, name)} |
	some entry in accepted
	entry.type == "Container"
]

_written_at(entry, field, name) := place.below(entry.at, [[source, name] |
	some source in [field, "default", "max", "min"]
	entry.written[source][name]
][0])

_fields := {"requests": "defaultRequest", "limits": "default"}

_offered[kind] := {name: _offers(field, name) |
	some entry in accepted
	entry.type == "Container"
	some name in object.keys(entry[field])
} if {
	some kind, field in _fields
}

# Of differing defaults the cluster takes whichever it lists first. The smaller keeps the sum a lower bound.
_chosen[kind] := {name: offers[order[count(order) - 1]] |
	some name, offers in by_name
	order := quantity.rank([offer.amount | some offer in offers])
} if {
	some kind, by_name in _offered
}

# The resources whose default will be set by a value that is not known yet.
_unknown_defaults(field) := {"cpu", "memory"} if {
	some item in items
	not faults[item.id]
	some problem in item.problems
	_hides_type(problem.path)
} else := {name | some entry in accepted; entry.type == "Container"; some [f, name] in entry.unknown; f == field}

defaults := {
	"requests": {name: offer.amount | some name, offer in _chosen.requests},
	"limits": {name: offer.amount | some name, offer in _chosen.limits},
	"unknown": {kind: _unknown_defaults(field) | some kind, field in _fields},
	"sources": _chosen,
	"conflicts": [{"kind": kind, "name": name, "earlier": offers[0], "later": rivals[0]} |
		some kind, by_name in _offered
		some name, offers in by_name
		rivals := [offer | some offer in offers; quantity.compare(offer.amount, offers[0].amount) != 0]
	],
}
