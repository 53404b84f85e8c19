# METADATA
# description: The finding for a quota key that one of the three figures is over.
# custom:
#   needs: [ResourceQuota]
package audit.core.quota.overrun

import data.audit.core.quota.gaps
import data.audit.core.quota.objects
import data.audit.core.quota.scopes
import data.audit.core.quota.sums

_listed := 5

over(use, figure) if {
	quantity.compare(use[figure], use.hard) > 0

	# A quota of zero ConfigMaps is a way to forbid them, and the one that the control plane adds is not the user's.
	not _only_given(use, figure)
}

_only_given(use, figure) if quantity.compare(use[figure], objects.given[use.key]) == 0

# The condition ends the first clause of the message.
finding(use, figure, condition) := {
	"at": use.at,
	"always": true,
	"message": concat("", [
		$`namespace "{input.name}" reserves {_at_least}{used} of {use.key}{condition}, `,
		$`{excess} over the {use.hard} of quota "{use.quota.name}"`,
	]),
	"label": $"{_at_least}{used} needed",
	"help": $"free {excess}, or raise {use.written} to at least {used}",
	"notes": [$"this includes {_given[use.key]}, which every namespace is given" | objects.given[use.key]],
	"related": [_related(share) | some share in shares],
	"overrun": {
		"namespace": input.name,
		"key": use.key,
		"used": used,
		"limit": use.hard,
		"excess": excess,
		"shares": shares,
		"rest": _rest(used, shares),
		"restCount": (count(parts) - count(shares)) + objects.unwritten(use.key),
	},
} if {
	used := use[figure]
	excess := quantity.sub(used, use.hard)
	parts := _parts(use, figure)
	order := quantity.rank([part.amount | some part in parts])
	shares := [_share(parts[i], use.key, figure) | some i in array.slice(order, 0, _listed)]
}

_given := {"configmaps": "the ConfigMap kube-root-ca.crt", "count/serviceaccounts": "the ServiceAccount default"}

_related(share) := {"location": share.location, "message": $"{share.resource} ({share.amount})"}

_at_least := "at least " if {
	gaps.found != set()
} else := ""

# Sorted by name, so that equal parts are listed in the same order whatever that of the input.
_by_name(sources) := [sources[i] | some [_, i] in sort([[each.row.resource, j] | some j, each in sources])]

_parts(use, figure) := [{"amount": amount, "source": source} |
	some source in array.concat(_by_name(objects.counted_under(use.key)), _by_name(sums.sources_for(use.quota)))
	charges := array.concat(source.charges, object.get(source, "implied", []))
	amount := sums.add_up([charge | some charge in charges; scopes.sees(use.quota, charge)], figure)[use.key]
]

_rest(used, shares) := rest if {
	rest := quantity.sub(used, quantity.sum([share.amount | some share in shares]))
	rest != "0"
} else := ""

_share(part, key, figure) := {
	"resource": part.source.row.resource,
	"amount": part.amount,
	"working": _working(part.source, key, figure),
	"location": part.source.at,
}

_working(source, key, figure) := text if {
	injected := source.row.sidecars[key]
	own := quantity.sub(source.row.pod[key], injected)
	text := $"{source.row.pods[figure]} x ({own} + {injected} {_sidecars(source.sidecar_names)})"
} else := $"{source.row.pods[figure]} x {source.row.pod[key]}" if {
	not key in {"pods", "count/pods"}
	source.row.pod[key]
} else := ""

_sidecars(names) := $`sidecar "{names[0]}"` if {
	count(names) == 1
} else := concat("", [`sidecars "`, concat(`", "`, names), `"`])

# The idle workload with the largest pod that is over a quota's key by itself, as {"fact", "amount"}.
too_large(use) := pods[quantity.rank([pod.amount | some pod in pods])[0]] if {
	pods := [{"fact": fact, "amount": amount} |
		some fact in _idle
		amount := quantity.sum([charge.each[use.key] | some charge in fact.charges; scopes.sees(use.quota, charge)])
		quantity.compare(amount, use.hard) > 0
	]
	pods != []
}

_idle := _by_name([fact | some fact in input.facts.quota; fact.idle])

# The finding for such a pod.
single_pod(use, pod) := {
	"at": use.at,
	"always": true,
	"subject": pod.fact.row.resource,
	"message": concat("", [
		$"one pod of {pod.fact.row.resource} needs {pod.amount} of {use.key}, ",
		$`{excess} over the {use.hard} of quota "{use.quota.name}", so it can never be admitted`,
	]),
	"label": $"{pod.amount} needed",
	"help": $"take {excess} off that pod, or raise {use.written} to at least {pod.amount}",
	"related": [_related(share)],
	"overrun": {
		"namespace": input.name,
		"key": use.key,
		"used": pod.amount,
		"limit": use.hard,
		"excess": excess,
		"shares": [share],
	},
} if {
	excess := quantity.sub(pod.amount, use.hard)
	share := {"resource": pod.fact.row.resource, "amount": pod.amount, "location": pod.fact.at}
}
