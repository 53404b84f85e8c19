# METADATA
# description: The arithmetic of a proof, in words.
# custom:
#   needs: [nodes]
package audit.core.placement.wording

counted(n, noun) := $"1 {noun}" if {
	n == 1
} else := $"{n} {noun}s"

_hold(nodes) := "holds" if {
	nodes == 1
} else := "hold"

is_port(resource) if startswith(resource, "host port ")

_is_sized(resource) if {
	resource != "pods"
	not is_port(resource)
}

# An amount of a resource: "1500m cpu".
amount(value, resource) := resource if {
	is_port(resource)
} else := counted(to_number(value), "pod slot") if {
	resource == "pods"
	regex.match(`^\d+$`, value)
} else := $"{value} {resource}"

# For one workload: "7 pods of 1500m cpu; 3 nodes with 3720m free hold 6".
arithmetic(proof) := _stage(proof, proof.reason)

_stage(proof, "no-node") := $"no node is eligible for its {counted(proof.pods, `pod`)}" if {
	proof.excluded != []
} else := "there is no node"

_stage(proof, "capacity") := concat("", [
	counted(proof.pods, "pod"),
	_listed(" of ", [amount(limit.request, limit.resource) | some limit in proof.limits; _is_sized(limit.resource)], ""),
	_listed(" with ", [limit.resource | some limit in proof.limits; is_port(limit.resource)], ""),
	$"; {counted(proof.nodes, `node`)}",
	_listed(" with ", [_free(limit, proof) | some limit in proof.limits; not is_port(limit.resource)], " free"),
	$" {_hold(proof.nodes)} {proof.capacity}",
])

_stage(proof, "anti-affinity") := concat("", [
	$"{counted(proof.pods, `pod`)} that avoid each other by {proof.apart.key}; ",
	$"the nodes with room have {counted(proof.apart.domains, `value`)} of it, and hold {proof.apart.most}",
]) if {
	_lacks_domains(proof)
} else := $"{counted(proof.pods, `pod`)}; {_fenced(proof)}, and the rest hold {proof.most}"

_stage(proof, "spread") := concat("", [
	$"{counted(proof.pods, `pod`)} spread by {proof.skew.key} with maxSkew {proof.skew.max_skew}; ",
	$"{_emptiest(proof.skew)}, so {counted(proof.skew.domains, `domain`)} {_hold(proof.skew.domains)} {proof.skew.most}",
])

_listed(_, [], _) := ""

_listed(before, items, after) := concat("", [before, concat(" and ", items), after]) if items != []

_free(limit, proof) := $"{_range(limit)} pod slots" if {
	limit.resource == "pods"
} else := _range(limit) if {
	count(proof.limits) == 1
	regex.match(`[a-zA-Z]$`, limit.most)
} else := $"{_range(limit)} {limit.resource}"

_range(limit) := limit.most if {
	limit.least == limit.most
} else := $"{limit.least} to {limit.most}"

_fenced(proof) := concat("", [
	$"anti-affinity with pods such as those of {proof.fenced.resident} ",
	$"closes {proof.fenced.nodes} of {counted(proof.nodes, `node`)}",
])

_emptiest(skew) := $"there are fewer than the {skew.min_domains} of minDomains" if {
	skew.node == ""
} else := $"the domain of {skew.node} takes {skew.least}"

# The working that the first stage to fail does not show.
notes(proof) := array.flatten([
	[_fenced(proof) | proof.fenced; _is_aside(proof)],
	[$"also {_stage(proof, `anti-affinity`)}" | proof.reason == "capacity"; proof.apart],
	[$"also {_stage(proof, `spread`)}" | proof.reason != "spread"; proof.skew],
	[_exclusion(each) | some each in array.slice(proof.excluded, 0, 5)],
	holders(proof.foreign),
])

_is_aside(proof) if proof.reason != "anti-affinity"

_is_aside(proof) if _lacks_domains(proof)

# Its own pods keep each other out, whatever the residents do.
_lacks_domains(proof) if {
	proof.apart.most < proof.pods
	proof.apart.domains > 0
}

_exclusion(each) := $"not eligible: {counted(each.nodes, `node`)} {_excluded_for(each)}"

_excluded_for(each) := $"without the label {each.what}, which it selects" if each.why == "label"

_excluded_for(each) := "that its node affinity does not match" if each.why == "affinity"

_excluded_for(each) := $"with the taint {each.what}, which it does not tolerate" if each.why == "taint"

_excluded_for(each) := $"without the topology key {each.what}" if each.why == "key"

holders(foreign) := [$"{each.name} runs on {each.node} already, with {amount(each.amount, each.resource)}" |
	some each in foreign
	each.resource != "pods"
]

# "3 nodes of pool "general""
nodes_of(proof) := $"{counted(proof.nodes, `node`)} of pool {json.marshal(proof.pools[0])}" if {
	count(proof.pools) == 1
} else := $"{counted(proof.nodes, `node`)} of {count(proof.pools)} pools"

# For a group: "they request 14 cpu, and there is 12 free on 3 nodes of pool "general"".
group_arithmetic(group, where) := concat("", [
	$"{group.used} pods request {amount(group.size, group.resource)} or more, ",
	$"and there is room for {group.limit} on {where}",
]) if {
	group.size != "0"
} else := $"{group.used} pods need {_one_each(group.resource)}, and there is room for {group.limit} on {where}" if {
	counts_pods(group)
} else := $"they request {group.used} {group.resource}, and {group.limit} is free on {where}"

_one_each(resource) := "a pod slot" if {
	resource == "pods"
} else := resource

# Its figures are numbers of pods.
counts_pods(group) if group.size != "0"

counts_pods(group) if group.resource == "pods"

counts_pods(group) if is_port(group.resource)

working(member, group) := $"{member.pods} x {amount(member.request, group.resource)}"

# The remedy of a proof, given the other things to do.
help(proof, others) := $"grow pool {json.marshal(g.pool)} from {g.from} to at least {nodes}, or {others}" if {
	g := proof.growth
	nodes := counted(g.to, "node")
} else := others
