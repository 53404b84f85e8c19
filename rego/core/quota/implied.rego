# METADATA
# description: The claims and other objects that the cluster makes for the workload, unless the inputs hold them.
package audit.core.quota.implied

import data.audit.core.place
import data.audit.core.pod.injectors
import data.audit.core.pod.workload
import data.audit.core.quota.claims
import data.audit.core.quota.counts
import data.audit.core.quota.jobs
import data.audit.core.quota.traits
import data.audit.core.view

_index := input._audit.local.quota

# [{"claim", "at", "counts"}]
volume_claims := array.concat(_from_templates, _ephemeral)

_from_templates := [{"claim": claim, "at": at, "counts": _template_counts(name)} |
	some i, claim in workload.item.spec.volumeClaimTemplates
	not _replaced(claim.metadata, i + 1)
	at := view.at(workload.item, ["spec", "volumeClaimTemplates", i])
	name := concat("-", [object.get(claim.metadata, "name", ""), workload.item.name])
]

_ephemeral := [{"claim": claim, "at": at, "counts": _less(count(held))} |
	some volume in array.concat(_own_ephemeral, injectors.volumes)
	claim := volume.ephemeral.volumeClaimTemplate
	at := place.below(volume.at, ["ephemeral", "volumeClaimTemplate"])
	held := {name | some name in _pod_claims(volume.name); endswith(name, concat("", ["-", volume.name]))}
]

_own_ephemeral := [object.union(volume, {"at": workload.at(["spec", "volumes", i])}) |
	some i, volume in workload.spec.volumes
	volume.ephemeral
	not _replaced(volume, 0)
]

# A claim template, from that index on, takes the place of the volume or the earlier template that has its name.
_replaced(named, from) if {
	some i, claim in workload.item.spec.volumeClaimTemplates
	i >= from
	claim.metadata.name == named.name
}

_pod_claims(volume) := [name | inventory.has("PersistentVolumeClaim", input._audit.namespace, name)] if {
	input._audit.type == "Pod"
	name := concat("-", [workload.item.name, volume])
} else := _dumped("PersistentVolumeClaim")

# The claims in a dump that belong to this workload's pods. They are charged as themselves.
_dumped(type) := [claim.name |
	some claim in _index.owned_claims[concat("/", [input._audit.type, workload.item.name])]
	claim.type == type
]

_less(held) := {figure: max([0, n - held]) | some figure, n in counts.pods}

_template_counts(stem) := counts.claim_sets if {
	counts.is_part
} else := _less(count(names)) if {
	input._audit.type == "apps.kruise.io/CloneSet"
	names := [name | some name in _dumped("PersistentVolumeClaim"); startswith(name, stem)]
} else := {figure: _unfilled(n, slots) | some figure, n in counts.pods} if {
	# A StatefulSet's claims are named <template>-<set>-<ordinal>.
	slots := [_slot(ordinal) | some ordinal in _index.numbered_claims[stem]]
	slots != []
} else := counts.pods

# Which replica, from 0, has that ordinal. Undefined if none ever does.
_slot(ordinal) := (ordinal - start) - skipped if {
	start := object.get(workload.item.spec, ["ordinals", "start"], 0)
	ordinal >= start
	every range in _reserved {
		true in {ordinal < range[0], ordinal > range[1]}
	}
	skipped := sum([max([0, (range[1] + 1) - max([range[0], start])]) | some range in _disjoint; range[1] < ordinal])
}

# The reserved ranges, each less what an earlier one covers.
_disjoint := [[max(array.concat([range[0]], free)), range[1]] |
	some range in _reserved
	free := [after | some other in _reserved; other < range; after := other[1] + 1]
]

_reserved contains [entry, entry] if {
	some entry in workload.item.spec.reserveOrdinals
	is_number(entry)
}

_reserved contains [to_number(ends[0]), to_number(ends[count(ends) - 1])] if {
	some entry in workload.item.spec.reserveOrdinals
	is_string(entry)
	regex.match(`^\s*\d{1,9}\s*(-\s*\d{1,9}\s*)?$`, entry)
	ends := regex.find_n(`\d+`, entry, 2)
}

# The charges that come with each pod.
claim_charges := array.concat(
	[claims.volume_charge(each.claim, each.counts) | some each in volume_claims],
	[{"counts": _less(count(held)), "each": each} |
		some entry in workload.spec.resourceClaims
		each := _index.device_templates[entry.resourceClaimTemplateName]
		held := [name | some name in _dumped("resource.k8s.io/ResourceClaim"); contains(name, $"-{entry.name}-")]
	],
)

_history := {
	"apps/Deployment": "apps/ReplicaSet",
	"argoproj.io/Rollout": "apps/ReplicaSet",
	"apps/DaemonSet": "apps/ControllerRevision",
	"apps/StatefulSet": "apps/ControllerRevision",
	"apps.kruise.io/CloneSet": "apps/ControllerRevision",
	"apps.kruise.io/DaemonSet": "apps/ControllerRevision",
	"apps.kruise.io/StatefulSet": "apps/ControllerRevision",
}

_count_keys := {
	"apps/ReplicaSet": "count/replicasets.apps",
	"apps/ControllerRevision": "count/controllerrevisions.apps",
}

# The quota key of the object that each change of the pod template makes.
revision_key := _count_keys[_history[input._audit.type]]

# What an operator makes beside pods and claims is not counted.
revision_key := "" if counts.is_part

object_charges := [{"counts": {"total": 1, "ceiling": 1, "peak": 1}, "each": {revision_key: "1"}}] if {
	inventory.children(input._audit.id, _history[input._audit.type]) == []
} else := array.concat([running], _kept_charges) if {
	input._audit.type != "batch/Job"
	workload.spec
	[n, most] := jobs.runs
	running := {"counts": {"total": n, "ceiling": most, "peak": most}, "each": {"count/jobs.batch": "1"}}
} else := []

default _kept_charges := []

# A finished Job and its pods are charged only as objects.
_kept_charges := [
	{"counts": _at_ceiling(jobs.kept.jobs), "each": {"count/jobs.batch": "1"}},
	{"counts": _at_ceiling(jobs.kept.pods), "each": {"count/pods": "1"}, "pod": traits.of_pod},
]

_at_ceiling(n) := {"total": 0, "ceiling": n, "peak": n}

_unfilled(n, slots) := n - count([slot | some slot in slots; slot < n])
