# METADATA
# description: How a container, pod or claim breaks the bounds of the namespace's LimitRanges.
package audit.core.quota.bounds

import data.audit.core.place
import data.audit.core.pod.container

# [{"kind", "name", "bound", "subject", "text", "related"}], where the text follows the name of what was judged.
breaches(type, resources) := [_explained(breach, entry, field, name) |
	some entry in input._audit.local.quota.limit_ranges
	entry.type == type
	some field in _fields[type]
	some name, bound in entry[field]
	breach := _breach(field, bound, name, resources)
	not resources.unknown[breach.kind][name]
]

_explained(breach, entry, field, name) := {
	"kind": breach.kind,
	"name": name,
	"bound": field,
	"subject": $"{entry.label} {field} {name}",
	"text": $"{breach.text}, but {entry.label} sets a {field} of {entry[field][name]} per {entry.type}",
	"related": [{"location": place.below(entry.at, [field, name]), "message": $"the {field}"}],
}

_fields := {
	"Container": ["min", "max", "maxLimitRequestRatio"],
	"Pod": ["min", "max", "maxLimitRequestRatio"],
	"PersistentVolumeClaim": ["min", "max"],
}

_breach("min", bound, name, resources) := _lacks("requests", name) if {
	not resources.requests[name]
} else := _has("requests", name, resources) if {
	quantity.compare(resources.requests[name], bound) < 0
} else := _has("limits", name, resources) if {
	quantity.compare(resources.limits[name], bound) < 0
}

_breach("max", bound, name, resources) := _lacks("limits", name) if {
	not resources.limits[name]
	not resources.claim
} else := _lacks("requests", name) if {
	resources.claim
	not resources.requests[name]
} else := _has("limits", name, resources) if {
	quantity.compare(resources.limits[name], bound) > 0
} else := _has("requests", name, resources) if {
	quantity.compare(resources.requests[name], bound) > 0
	not _rounded_over(resources, name, bound)
}

_breach("maxLimitRequestRatio", bound, name, resources) := _lacks("requests", name) if {
	quantity.compare(object.get(resources.requests, name, 0), 0) == 0
} else := _lacks("limits", name) if {
	quantity.compare(object.get(resources.limits, name, 0), 0) == 0
} else := {"kind": "limits", "text": $"has {_a(name)} limit of {limit} for a request of {request}"} if {
	[limit, request] := [resources.limits[name], resources.requests[name]]
	quantity.compare_ratio(limit, request, bound) > 0
}

# A claim is charged in whole bytes but judged as written, so 0.3Gi is within a max of 0.3Gi.
_rounded_over(resources, name, bound) if {
	resources.claim
	quantity.compare(quantity.sub(resources.requests[name], bound), 1) < 0
}

_lacks(kind, name) := {"kind": kind, "text": $`has no {name} {trim_suffix(kind, "s")}`} if {
	not container.default_unknown(kind, name)
}

_has(kind, name, resources) := {
	"kind": kind,
	"text": $`has {_a(name)} {trim_suffix(kind, "s")} of {resources[kind][name]}`,
}

_a(name) := $"an {name}" if {
	regex.match(`^[aeiou]`, name)
} else := $"a {name}"

claim_breaches(claim) := breaches("PersistentVolumeClaim", {
	"requests": claim.spec.resources.requests,
	"limits": {},
	"claim": true,
	# A size is above zero, so a view has zero for one that is not known yet.
	"unknown": {"requests": {name | some name, size in claim.spec.resources.requests; size == 0}},
})
