# METADATA
# description: >-
#   The findings for pods that stay Pending. Only declared pools make one an error, since only they say that no other
#   node will come.
# custom:
#   needs: [nodes]
package audit.core.placement.proofs

import data.audit.core.place
import data.audit.core.placement.verdicts
import data.audit.core.placement.wording

errors contains each.finding if {
	verdicts.kind == "declared"
	some each in _all
	each.doubts == []
}

warnings contains _with_note(each.finding, $"only a warning, since {each.doubts[0]}") if {
	verdicts.kind == "declared"
	some each in _all
	each.doubts != []
}

warnings contains object.union(each.finding, {"help": $"{each.finding.help}. {_to_be_sure}"}) if {
	verdicts.kind == "observed"
	some each in _all
	not each.warned
}

_to_be_sure := "If no other node will come, declare nodePools or raise this rule to error."

_with_note(finding, note) := object.union(finding, {"notes": array.concat(finding.notes, [note])})

_all := array.flatten([
	[_about(id, _alone(verdicts.workloads[id], proof)) | some id, proof in verdicts.shortfalls],
	[_about(id, _daemon(verdicts.workloads[id], proof)) | some id, proof in verdicts.daemon_shortfalls],
	[{"finding": _together(group), "doubts": [verdicts.workloads[member.workload].doubt | some member in group.members]} |
		some group in verdicts.groups
	],
])

# It is `warned` if quota/no-node-fits reports it already.
_about(id, finding) := {
	"finding": finding,
	"doubts": [doubt | doubt := verdicts.workloads[id].doubt],
	"warned": object.get(verdicts.workloads[id], "warned", false),
}

pod_spec(entry) := place.below(entry.template.at, ["spec"])

# Where the number of a workload's pods is written, or else their size.
count_at(entry) := entry.replicas_at if {
	entry.replicas_at
} else := pod_spec(entry)

overrun(pods, most) := {"key": "pods", "used": $"{pods}", "limit": $"{most}", "excess": $"{pods - most}"}

_alone(entry, proof) := {
	"at": _alone_at(entry, proof),
	"message": $"{entry.label} does not fit the nodes: {wording.arithmetic(proof)}",
	"label": $"room for {proof.most} of {wording.counted(proof.pods, `pod`)}",
	"notes": wording.notes(proof),
	"related": [{"location": at, "message": "this minimum gives the number of pods"} | at := entry.raised_at],
	"help": wording.help(proof, _remedy(proof)),
	"overrun": overrun(proof.pods, proof.most),
}

_alone_at(entry, proof) := count_at(entry) if {
	proof.most > 0
} else := pod_spec(entry)

_remedy(proof) := _way_out(proof) if {
	proof.most == 0
} else := $"run at most {wording.counted(proof.most, `pod`)}, or {_way_out(proof)}"

_way_out(proof) := "do without the host port" if {
	some limit in proof.limits
	wording.is_port(limit.resource)
} else := "allow more pods on a node" if {
	[limit.resource | some limit in proof.limits] == ["pods"]
} else := "do without it" if {
	proof.reason == "no-node"
	proof.excluded == []
} else := _ways_out[proof.reason]

_ways_out := {
	"no-node": "change its selectors or tolerations",
	"capacity": "ask for less",
	"anti-affinity": "make the anti-affinity preferred",
	"spread": "loosen the spread: a larger maxSkew, ScheduleAnyway, or nodeTaintsPolicy Honor if a tainted node counts",
}

_daemon(entry, proof) := {
	"at": pod_spec(entry),
	"message": concat("", [
		$"{entry.label} does not fit on {proof.lacking} of its {wording.counted(proof.nodes, `node`)}: ",
		$"a pod needs {wording.amount(proof.limit.request, proof.limit.resource)}, ",
		_lack(proof),
	]),
	"notes": wording.holders(proof.foreign),
	"help": $"{_to_need_less(proof.limit.resource)}, give it a higher priority, or keep it off those nodes",
	"overrun": overrun(proof.nodes, proof.nodes - proof.lacking),
}

_lack(proof) := $"which is taken on {proof.node}" if {
	wording.is_port(proof.limit.resource)
} else := $"and {proof.node} has {proof.limit.most} free"

# Undefined if no member is a manifest.
_together(group) := {
	"at": count_at(first),
	"subject": $`group {group.resource} {concat(",", group.pools)}`,
	"message": $"{_names(group, first)} do not fit together: {wording.group_arithmetic(group, _where(group, first))}",
	"notes": wording.holders(group.foreign),
	"help": _group_help(group, first),
	"related": [_related(share) | some share in shares; share.resource != first.label],
	"overrun": {
		"key": _key(group),
		"used": group.used,
		"limit": group.limit,
		"excess": quantity.sub(group.used, group.limit),
		"shares": shares,
		"rest": _rest(group),
		"restCount": count(group.members) - count(shares),
	},
} if {
	first := [entry | some member in group.members; entry := verdicts.workloads[member.workload]; not entry.snapshot][0]
	shares := [_share(member, group) | some member in array.slice(group.members, 0, _listed)]
}

_listed := 10

_related(share) := {"location": share.location, "message": $"{share.resource} ({share.working})"}

_names(group, first) := $"{first.label} and {others[0]}" if {
	count(group.members) == 2
	others := [member.name | some member in group.members; member.workload != first.id]
} else := $"{first.label} and {count(group.members) - 1} other workloads"

_where(group, first) := $"node {group.node}" if {
	first.class == "daemon"
} else := wording.nodes_of(group)

_to_need_less(resource) := "use another port" if {
	wording.is_port(resource)
} else := "ask for less"

_group_help(group, first) := $"{_to_need_less(group.resource)}, or keep them on different nodes" if {
	first.class == "daemon"
} else := wording.help(group, "run fewer or smaller pods")

_key(group) := "pods" if {
	wording.counts_pods(group)
} else := group.resource

_rest(group) := quantity.sum([member.share | some member in rest]) if {
	rest := array.slice(group.members, _listed, count(group.members))
	rest != []
} else := ""

_share(member, group) := {
	"resource": member.name,
	"amount": member.share,
	"working": wording.working(member, group),
	"location": object.union(count_at(verdicts.workloads[member.workload]), {"unquoted": true}),
}
