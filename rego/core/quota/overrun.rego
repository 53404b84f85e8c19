# METADATA
# description: >-
#   The finding for a quota key that one of the three figures is over. The namespace phase judges the namespace's own
#   quotas, and the target phase the cluster quotas.
# custom:
#   needs: [quota]
package audit.core.quota.overrun

import data.audit.core.cluster_quota.sums as cluster_sums
import data.audit.core.quota.breakdown
import data.audit.core.quota.gaps
import data.audit.core.quota.sums

# The limits that this phase judges.
usage := sums.usage if {
	input.name
} else := [use | some each in cluster_sums.quotas; some use in each.usage]

# Only these can be over their limit in any figure.
tight := [use | some use in usage; quantity.compare(use.peak, use.hard) > 0]

over(use, figure) if {
	quantity.compare(use[figure], use.hard) > 0

	# A quota of zero ConfigMaps is a way to forbid them, and the one that the control plane adds is not the user's.
	quantity.compare(use[figure], _given(use)) != 0
}

_given(use) := use.given if {
	use.quota.shared
} else := breakdown.given(use)

_parts(use, figure) := use.parts[figure] if {
	use.quota.shared
} else := breakdown.parts(use, figure)

# The condition ends the first clause of the message.
finding(use, figure, condition) := {
	"at": use.at,
	"always": true,
	"message": concat("", [
		$"{_subject(use)} {_at_least(use)}{used} of {use.key}{condition}, ",
		$"{excess} over the {use.hard} of {use.quota.title}",
	]),
	"label": $"{_at_least(use)}{used} needed",
	"help": $"free {excess} of {use.key}, or raise {use.written} to at least {used}",
	"notes": [$"this includes {_given_objects[use.key]}, which every namespace is given" | _given(use) > 0],
	"related": [_related(share) | some share in shares],
	"overrun": {
		"namespace": _namespace,
		"key": use.key,
		"used": used,
		"limit": use.hard,
		"excess": excess,
		"shares": shares,
		"rest": _rest(used, shares),
		"restCount": parts.count - count(shares),
	},
} if {
	used := use[figure]
	excess := quantity.sub(used, use.hard)
	parts := _parts(use, figure)
	shares := [_share(part, use.key, figure) | some part in parts.largest]
}

_given_objects := {
	"configmaps": "the ConfigMap kube-root-ca.crt",
	"count/serviceaccounts": "the ServiceAccount default",
}

_related(share) := {"location": share.location, "message": $"{share.resource} ({share.amount})"}

default _namespace := ""

_namespace := input.name

_subject(use) := $`namespace "{input.name}" reserves` if {
	not use.quota.shared
} else := $`namespace "{use.namespaces[0]}" reserves` if {
	count(use.namespaces) == 1
} else := $"{count(use.namespaces)} namespaces together reserve"

_at_least(use) := "at least " if {
	_is_lower_bound(use)
} else := ""

_is_lower_bound(use) if use.complete == false

_is_lower_bound(use) if {
	not use.quota.shared
	gaps.found != set()
}

_rest(used, shares) := rest if {
	rest := quantity.sub(used, quantity.sum([share.amount | some share in shares]))
	rest != "0"
} else := ""

_share(part, key, figure) := {
	"resource": part.source.row.resource,
	"amount": part.amount,
	"working": _working(part.source, key, figure),
	"location": {"object": part.source.at.object, "path": part.source.at.path, "unquoted": true},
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

# The idle workload with the largest pod that is over a quota's key by itself, as {"resource", "amount", "location"}.
too_large(use) := use.too_large[0] if {
	use.quota.shared
} else := breakdown.too_large(use)[0] if {
	not use.quota.shared
}

# The finding for such a pod.
single_pod(use, pod) := {
	"at": use.at,
	"always": true,
	"subject": pod.resource,
	"message": concat("", [
		$"one pod of {pod.resource} needs {pod.amount} of {use.key}, ",
		$"{excess} over the {use.hard} of {use.quota.title}, so it can never be admitted",
	]),
	"label": $"{pod.amount} needed",
	"help": $"take {excess} of {use.key} off that pod, or raise {use.written} to at least {pod.amount}",
	"related": [_related(pod)],
	"overrun": {
		"namespace": _namespace,
		"key": use.key,
		"used": pod.amount,
		"limit": use.hard,
		"excess": excess,
		"shares": [pod],
	},
} if {
	excess := quantity.sub(pod.amount, use.hard)
}
