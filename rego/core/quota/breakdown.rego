# METADATA
# description: What a namespace's use of one quota key is made of.
# custom:
#   needs: [quota]
package audit.core.quota.breakdown

import data.audit.core.quota.objects
import data.audit.core.quota.scopes
import data.audit.core.quota.sums

# The n largest of some things with an amount. Equal ones keep their order.
largest(things, n) := [things[i] | some i in array.slice(quantity.rank([thing.amount | some thing in things]), 0, n)]

# How many parts a finding lists.
listed := 5

# How many of the objects that the key counts were added by the control plane.
given(use) := object.get(objects.given, use.key, 0)

# {"largest": [{"amount", "source"}], "count"}
parts(use, figure) := parts_among(charged(use.quota, figure), use, figure)

# [{"amounts", "source"}]: what the quota sees of each source.
charged(quota, "total") := _whole_total if quota.scopes == []

charged(quota, "ceiling") := _whole_ceiling if quota.scopes == []

charged(quota, "peak") := _whole_peak if quota.scopes == []

charged(quota, figure) := _charged(sums.sources_for(quota), quota, figure) if quota.scopes != []

# Each is a rule of its own, so that it is worked out at most once, for all the keys that are over.
_whole_total := _charged(sums.sources, {"scopes": []}, "total")

_whole_ceiling := _charged(sums.sources, {"scopes": []}, "ceiling")

_whole_peak := _charged(sums.sources, {"scopes": []}, "peak")

# The same as parts, for a caller that asks about many keys and has what is charged.
parts_among(sources, use, figure) := {
	"largest": largest(found, listed),
	"count": count(found) + objects.unwritten(use.key),
} if {
	counted := _charged(objects.counted_under(use.key), use.quota, figure)
	found := [{"amount": each.amounts[use.key], "source": each.source} | some each in array.concat(counted, sources)]
}

_charged(sources, quota, figure) := [{"amounts": sums.add_up(seen, figure), "source": shown} |
	some source in _by_name(sources)
	charges := array.concat(source.charges, object.get(source, "implied", []))
	seen := [charge | some charge in charges; scopes.sees(quota, charge)]
	shown := object.filter(source, ["row", "at", "sidecar_names"])
]

# Sorted by name, so that equal parts are listed in the same order whatever that of the input.
_by_name(sources) := [sources[i] | some [_, i] in sort([[each.row.resource, j] | some j, each in sources])]

# [{"resource", "amount", "location"}]: of the idle workloads whose pod is over the key by itself, the largest, if any.
too_large(use) := largest(pods, 1) if {
	pods := [{"resource": fact.row.resource, "amount": amount, "location": fact.at} |
		some fact in _idle
		amount := quantity.sum([charge.each[use.key] | some charge in fact.charges; scopes.sees(use.quota, charge)])
		quantity.compare(amount, use.hard) > 0
	]
}

_idle := _by_name([fact | some fact in input.facts.quota; fact.idle])
