# METADATA
# description: Tenant pools. A tenant with a budget shares it with every namespace below that has none of its own.
package audit.core.reservation.pools

bounded := input._audit.cluster.reservation.bounded

# No tenant can own a namespace whose name has more parts: it would be over 63 characters.
max_depth := 32

# A namespace and its ancestors, nearest first. They go by name, whether or not their Tenants are among the inputs.
lineage(namespace) := array.concat([name | some name in names; name != "tenant-root"], ["tenant-root"]) if {
	startswith(namespace, "tenant-")
	parts := split(namespace, "-")
	names := [concat("-", array.slice(parts, 0, n)) | some n in numbers.range(min([count(parts), max_depth]), 2)]
}

# The pools that a namespace is in, innermost first. Only the first is charged for its applications.
enclosing(namespace) := [name | some name in lineage(namespace); bounded[name]]

# The pools above each one. As a comprehension it is worked out once, however often it is looked up.
ancestors := {root: above |
	some root, _ in bounded
	above := array.slice(enclosing(root), 1, max_depth)
}

# The facts of the namespaces in each pool, and the pools that are carved out of each.
members_of := pairs.group([[enclosing(fact.namespace)[0], fact] | some fact in input.facts.reservation])

children_of := pairs.group([[above[0], root] | some root, above in ancestors])

# Each pool, by the namespace of the tenant at its root.
all[root] := {
	"tenant": tenant,
	"members": members,
	"children": children,
	"reserved": amounts.sum([member.reserved | some member in members]),
	"carved": amounts.sum([bounded[child].budget | some child in children]),
	"complete": complete(root, members, children),
} if {
	some root, tenant in bounded
	members := object.get(members_of, root, [])
	children := object.get(children_of, root, [])
}

default complete(_, _, _) := false

complete(root, members, children) if {
	bounded[root].resolved
	not _has_gap(root)
	every member in members { member.complete }
	every child in children { bounded[child].resolved }
}

_gaps := [gap | some gap in input._audit.gaps; gap.reason != "generated-secrets"]

_has_gap(_) if _gaps[_].namespace == ""

_has_gap(root) if {
	some gap in _gaps
	enclosing(gap.namespace)[0] == root
}

# Each key of a budget that is exceeded. It is `overcommitted` if the carve-outs alone exceed it. Equal fits.
overruns := [overrun(root, pool, key) |
	some root, pool in all
	some key in amounts.above(amounts.sum([pool.reserved, pool.carved]), pool.tenant.budget)
]

overrun(root, pool, key) := {
	"overcommitted": quantity.compare(carved, budget) > 0,
	"tenant": pool.tenant.tenant,
	"at": pool.tenant.places[key],
	"qualifier": {true: "", false: "at least "}[pool.complete],
	"reserved": reserved,
	"carved": carved,
	"figures": {
		"namespace": root,
		"key": key,
		"used": used,
		"limit": budget,
		"excess": quantity.sub(used, budget),
		"shares": [shares[i] | some i in array.slice(order, 0, listed_shares)],
		"rest": total_of(rest),
		"restCount": count(rest),
	},
} if {
	budget := pool.tenant.budget[key]
	reserved := object.get(pool.reserved, key, "0")
	carved := object.get(pool.carved, key, "0")
	used := quantity.add(reserved, carved)
	shares := sort(array.concat(application_shares(pool, key), carved_shares(pool, key)))
	order := quantity.rank([share.amount | some share in shares])
	rest := [shares[i].amount | some i in array.slice(order, listed_shares, count(order))]
}

listed_shares := 5

total_of(rest) := quantity.sum(rest) if rest != []

else := ""

related(shares) := [{"location": share.location, "message": message} |
	some share in shares
	message := $"{share.resource} takes {share.amount}"
]

application_shares(pool, key) := [share |
	some member in pool.members
	some application in member.contributors
	share := {
		"resource": application.resource,
		"amount": application.total[key],
		"working": object.get(application.working, key, ""),
		"location": application.location,
	}
]

carved_shares(pool, key) := [share |
	some child in pool.children
	tenant := bounded[child]
	tenant.budget[key] != "0"
	share := {
		"resource": tenant.tenant,
		"amount": tenant.budget[key],
		"working": "carved out",
		"location": tenant.places[key],
	}
]

rows := [row |
	some root, pool in all
	row := {
		"namespace": root,
		"parent": concat("", array.slice(ancestors[root], 0, 1)),
		"tenant": pool.tenant.tenant,
		"namespaces": sort({member.namespace | some member in pool.members} | {root}),
		"complete": pool.complete,
		"budget": pool.tenant.budget,
		"reserved": pool.reserved,
		"carved": pool.carved,
		"location": {"object": pool.tenant.at.object},
	}
]
