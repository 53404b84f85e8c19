# METADATA
# description: The size of each sidecar of the workload's pods, and the pod that results.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.injection

import data.audit.core.injector.before_kruise
import data.audit.core.pod.container
import data.audit.core.pod.own
import data.audit.core.pod.workload
import data.audit.core.sidecar.matching

# The pod as the webhook gets it.
before := before_kruise.containers if {
	before_kruise.containers
} else := own.containers

# A policy sizes by the pod's running containers, less any that a matching SidecarSet declares or that is marked as
# injected before.
candidates := [_as_seen(c) |
	some c in before
	c.role != "init"
	not c.name in declared
	not _is_marked(c)
] if {
	declared := union({each.declared | some each in matching.sets})
}

_is_marked(c) if workload.spec[c.list][c.index].env

# What another webhook has added has no LimitRange defaults yet.
_as_seen(c) := {
	"name": c.name,
	"requests": object.union(c.given.limits, c.given.requests),
	"limits": c.given.limits,
	"unknown": object.get(c, "unknown", {}),
	"sidecar": c.sidecar,
} if {
	c.sidecar
} else := c

# [[container, sidecar]]: whether the container is a target depends on a part of its name that is not known yet.
unnamed := [[c, sidecar] |
	some c in candidates
	known := _known_ends(c.name)
	some each in matching.sets
	some sidecar in each.sidecars
	not _matches_any_name(sidecar.policy, known)
]

# What comes before the first value to come in a name, and after the last.
_known_ends(name) := [parts[0], parts[count(parts) - 1]] if {
	true in {contains(name, "${"), contains(name, "<pending: ")}
	parts := regex.split(`\$\{.*\}|<pending: .*>`, name)
}

_matches_any_name(false, _)

_matches_any_name(policy, _) if regex.match(`^\^?\.[*+]\$?$`, policy.regex)

# A match in a known end holds whatever the rest is, unless the pattern asks where that end stops.
_matches_any_name(policy, [start, _]) if {
	not regex.match(`\$|\\[zbB]`, policy.regex)
	regex.match(policy.regex, start)
}

_matches_any_name(policy, [_, end]) if {
	not regex.match(`\^|\\[AbB]`, policy.regex)
	regex.match(policy.regex, end)
}

# One per container to inject: {"sidecar", "targets", "leaves"}.
sized := [_size(sidecar) | some each in matching.sets; some sidecar in each.sidecars]

_size(sidecar) := {"sidecar": sidecar, "targets": targets, "leaves": leaves} if {
	policy := sidecar.policy
	policy != false
	not sidecar in _undecided
	targets := [c | some c in candidates; regex.match(policy.regex, c.name)]
	aggregate := {
		"requests": _aggregate(policy.mode, [c.requests | some c in targets]),
		"limits": _aggregate(policy.mode, [c.limits | some c in targets]),
	}
	leaves := [_evaluate(leaf, targets, aggregate) | targets != []; some leaf in policy.leaves]
} else := {"sidecar": sidecar, "leaves": []}

_undecided contains sidecar if some [_, sidecar] in unnamed

_aggregate("sum", list) := amounts.sum(list)

_aggregate("max", list) := amounts.max(list)

# If any target is unlimited then so is the aggregate, and a limit's expression is skipped, even a constant.
# A missing request counts as zero.
_evaluate(leaf, targets, aggregate) := {"leaf": leaf, "unknown": true} if {
	container.default_unknown(leaf.kind, leaf.name)
	some c in targets
	not c.sidecar
	not c[leaf.kind][leaf.name]
} else := {"leaf": leaf, "unknown": true} if {
	some c in targets
	c.unknown[leaf.kind][leaf.name]
} else := {"leaf": leaf, "unlimited": unlimited} if {
	leaf.kind == "limits"
	unlimited := [c.name | some c in targets; not c.limits[leaf.name]][0]
} else := {"leaf": leaf, "amount": amount, "result": kruise.size(leaf.expr, leaf.variable, amount)} if {
	amount := object.get(aggregate[leaf.kind], leaf.name, "0")
}

# Every evaluated expression: {"leaf", "amount", "result"}, {"leaf", "unlimited"} or {"leaf", "unknown"}.
leaves := [evaluated | some each in sized; some evaluated in each.leaves]

# Those that have a value which means something.
results := [evaluated | some evaluated in leaves; evaluated.result.value; not evaluated.result.overflow]

# The webhook refuses the pod, or what it does cannot be known.
failed if sized[_].targets == []

failed if leaves[_].result.error

failed if leaves[_].result.overflow

failed if unnamed != []

# The injected containers, which then get the same defaults as the pod's own.
sidecars := [_without_unknown(_container(each), each.leaves) | some each in sized] if {
	sized != []
	not failed
}

# What is sized from an amount that is not known yet is not known either.
_without_unknown(c, evaluated) := container.without_unknown(c, c.given, unknown.requests, unknown.limits) if {
	evaluated[_].unknown
	unknown := {kind: {e.leaf.name | some e in evaluated; e.unknown; e.leaf.kind == kind} |
		some kind in ["requests", "limits"]
	}
} else := c

_container(each) := {
	"name": each.sidecar.name,
	"role": each.sidecar.role,
	"list": each.sidecar.list,
	"requests": container.requests(given),
	"limits": container.limits(given),
	"given": given,
	"places": each.sidecar.places,
	"sidecar": each.sidecar,
} if {
	given := _given(each)
}

_given(each) := {
	"requests": {e.leaf.name: e.result.value | some e in each.leaves; e.leaf.kind == "requests"},
	"limits": {e.leaf.name: e.result.value | some e in each.leaves; e.leaf.kind == "limits"},
} if {
	each.targets
} else := each.sidecar.resources

# A sidecar takes the place of the pod's container of the same name in the same list.
replacements := {i: alike[0] |
	some i, c in before
	alike := [s | some s in sidecars; s.name == c.name; s.list == c.list]
}

_added := sidecars if {
	replacements == {}
} else := [s | some s in sidecars; not s in replacements]

# OpenKruise injects init containers in the order of their names, which can change what the pod costs.
_ordered := array.concat(
	[entry[2] | some entry in sort([[s.name, i, s] | some i, s in _added; s.list == "initContainers"])],
	[s | some s in _added; s.list == "containers"],
)

containers := array.flatten([
	[s | some s in _ordered; s.sidecar.before],
	[object.get(replacements, [i], c) | some i, c in before],
	[s | some s in _ordered; not s.sidecar.before],
]) if {
	sidecars
}
