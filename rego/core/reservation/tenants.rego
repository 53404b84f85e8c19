# METADATA
# description: Tenants, with the namespace that each owns, its budget and the modules that it implies.
package audit.core.reservation.tenants

import data.audit.core.place
import data.audit.core.reservation.cozystack

tenant_type := cozystack.type_of("Tenant")

max_name_length := 46

max_namespace_length := 63

written := array.concat(objects, releases)

objects := [read(item, name_of(item), ["spec"]) |
	some item in inventory.all(tenant_type)
	not [item.metadata.namespace, name_of(item)] in released
	is_known(item, ["spec"])
]

releases := [read(item, name, ["spec", "values"]) |
	some [item, name] in standing_releases
	is_known(item, ["spec", "values"])
]

standing_releases := [[item, name] |
	some item in inventory.labelled(cozystack.release_type, cozystack.kind_label, "Tenant")
	cozystack.labelled_kind(item.metadata.labels)
	name := trim_prefix(name_of(item), "tenant-")
	not loses_to_object(item, name)
]

released := {[item.metadata.namespace, name] | some [item, name] in standing_releases}

loses_to_object(release, name) if {
	stored := inventory.get(tenant_type, release.metadata.namespace, name)
	not cozystack.replaces(release, stored)
}

# A tenant that waits for a value is not invalid. A placeholder for a namespace is reported whatever the kind.
is_known(item, path) if {
	not stands_in(item.metadata.namespace)
	not unknown(item, path)
}

# The first of a tenant's name, values and budget that is not known yet, in the form of an application's failure.
unknown(item, path) := [{"code": code, "name": value, "spot": {"path": at}} |
	some at in [["metadata", "name"], path, array.concat(path, ["resourceQuotas"])]
	value := object.get(item, at, null)
	code := stands_in(value)
][0]

name_of(item) := item.metadata.name if is_string(item.metadata.name)

else := ""

read(item, name, path) := {
	"label": item._audit.label,
	"owns": owns,
	"at": at,
	"flags": {flag: object.get(item, array.concat(path, [flag]), false) | some flag, _ in module_flags},
	"misshapen": misshapen(item, path),
	"naming": naming_problems(item, name, owns),
	"entries": [entry(place.below(at, ["resourceQuotas", key]), key, value) |
		is_object(quotas)
		some key, value in quotas
	],
} if {
	owns := owned_namespace(item.metadata.namespace, name)
	at := place.of(item, path)
	quotas := object.get(item, array.concat(path, ["resourceQuotas"]), null)
}

misshapen(item, path) := [{"at": place.of(item, at), "detail": detail} |
	some at in [path, array.concat(path, ["resourceQuotas"])]
	value := object.get(item, at, null)
	not type_name(value) in {"object", "null"}
	detail := sprintf("%s is %.80s, not a mapping", [at[count(at) - 1], json.marshal(value)])
]

owned_namespace(parent, name) := concat("-", ["tenant", name]) if parent == "tenant-root"

else := concat("-", [parent, name])

naming_problems(item, name, owns) := [{"at": place.of(item, ["metadata", "name"]), "detail": detail}] if {
	not regex.match(`^[a-z][a-z0-9]*$`, name)
	detail := sprintf("its name %.80q must be lower-case letters and digits, a letter first", [name])
} else := [{"at": place.of(item, ["metadata", "name"]), "detail": detail}] if {
	count(name) > max_name_length
	detail := sprintf("its name has %d characters, and the limit is %d", [count(name), max_name_length])
} else := [{"at": place.of(item, ["metadata", "namespace"]), "detail": detail}] if {
	not startswith(item.metadata.namespace, "tenant-")
	detail := sprintf("it is in namespace %.80q, whose name does not start with tenant-", [item.metadata.namespace])
} else := [{"at": place.of(item, ["metadata", "name"]), "detail": detail}] if {
	count(owns) > max_namespace_length
	detail := sprintf("the namespace that it would own, %.80q, is over %d characters", [owns, max_namespace_length])
} else := []

# One entry of resourceQuotas has an `amount`, a `placeholder` or a `detail` of what is wrong.
entry(at, key, value) := {"at": at, "written": key, "key": budget_key(key), "amount": amount} if {
	amount := quantity.parse(value).value
	not startswith(amount, "-")
} else := {"at": at, "written": key, "placeholder": value, "code": code} if {
	code := stands_in(value)
} else := {"at": at, "written": key, "detail": detail} if {
	detail := sprintf("resourceQuotas.%s is %.80s, not a quantity of zero or more", [key, json.marshal(value)])
}

# Why a value is not known yet: only a live cluster has it, or the deployer fills it in.
stands_in(value) := "pending" if {
	is_string(value)
	contains(value, "<pending: ")
} else := "unresolved" if {
	is_string(value)
	regex.match(`\$\{|^ENC\[`, value)
}

budget_key(key) := trim_prefix(key, "requests.") if startswith(key, "requests.")

else := trim_prefix(key, "limits.")

problems(tenant) := array.flatten([tenant.naming, [each | some each in tenant.entries; each.detail], tenant.misshapen])

# For the rules: each problem, and each entry of a quota, with the label of its tenant.
invalid := [[tenant.label, problem] | some tenant in written; some problem in problems(tenant)]

entries := [[tenant.label, each] | some tenant in written; some each in tenant.entries]

# The tenant that owns each namespace. Only releases named x and tenant-x can claim the same one.
owners[owns] := min(claimants)[1] if some owns, claimants in pairs.group(claims)

claims := [[tenant.owns, [tenant.label, tenant]] | some tenant in written; tenant.naming == []]

# The tenants that have a budget, by the namespace that they own. An invalid one bounds nothing.
bounded[owns] := {
	"tenant": tenant.label,
	"at": place.below(tenant.at, ["resourceQuotas"]),
	"budget": {key: each.amount | some key, each in holding},
	"places": {key: each.at | some key, each in holding},
	"resolved": [each | some each in tenant.entries; each.placeholder] == [],
} if {
	some owns, tenant in owners
	tenant.entries != []
	problems(tenant) == []
	holding := {key: tightest(same) | some key, same in pairs.group([[each.key, each] | some each in tenant.entries])}
}

# Where two spellings of a key meet, the smaller holds.
tightest([only]) := only

tightest(same) := same[order[count(order) - 1]] if {
	count(same) > 1
	order := quantity.rank([each.amount | some each in same])
}

# The other flags of a Tenant imply kinds that are exempt.
module_flags := {"computeplane": "ComputePlane", "monitoring": "Monitoring"}

modules[owns] := implied if {
	some owns, tenant in owners
	implied := [module(tenant, flag, kind) |
		some flag, kind in module_flags
		tenant.flags[flag]
		not is_rendered(kind, owns)
	]
	implied != []
}

is_rendered("ComputePlane", namespace) if rendered_planes[namespace]

# Newer charts render a ComputePlane's pools as releases of their own. Where a dump holds those, they stand for it.
rendered_planes := {item.metadata.namespace |
	some type in [cozystack.release_type, cozystack.type_of("KubernetesNodes")]
	some item in inventory.labelled(type, "helm.toolkit.fluxcd.io/name", "computeplane")
	is_node_pool(item)
}

is_node_pool(item) if item.kind == "KubernetesNodes"

is_node_pool(item) if cozystack.labelled_kind(item.metadata.labels) == "KubernetesNodes"

module(tenant, flag, kind) := {"kind": kind, "tenant": tenant.label, "at": place.below(tenant.at, [flag])} if {
	tenant.flags[flag] == true
} else := {"kind": kind, "tenant": tenant.label, "at": place.below(tenant.at, [flag]), "failure": failure} if {
	failure := {"code": stands_in(tenant.flags[flag]), "name": tenant.flags[flag]}
}
