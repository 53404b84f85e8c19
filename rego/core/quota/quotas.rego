# METADATA
# description: The quotas that hold in the namespace, as the API server would take or reject them.
# custom:
#   needs: [quota]
package audit.core.quota.quotas

import data.audit.core.quota.specs

items := shape.list("ResourceQuota", input._audit.namespace)

# By the quota's id: a set of {"at", "text"}.
faults := {item.id: found | some item in items; found := specs.faults(item); found != set()}

# Its own, and then the cluster quotas that select it.
accepted := array.concat([specs.accept(item) | some item in specs.by_name(items); not faults[item.id]], _shared)

_shared := [_index.quotas[i] | some i in selector.selecting(_index.selectors, input._audit.namespace).selected]

_index := input._audit.cluster.cluster_quota

# [{"scopes", "values"}]: what every container of the pods in those scopes must set, as [quota title, kind, name, key].
# Of the quotas with equal scopes that require a value, the first stands for the rest.
requirements := [{"scopes": alike[0].scopes, "values": _required(alike)} |
	some alike in pairs.group([[_scope_key(quota), quota] | some quota in accepted])
]

_scope_key(quota) := json.marshal({[term.scopeName, term.operator, term.values] | some term in quota.scopes})

_required(alike) := [[first, kind, name, key] |
	some key, [kind, name] in _must_be_set
	first := [quota.title | some quota in alike; quota.limits[_].key == key][0]
]

_must_be_set := {
	"requests.cpu": ["requests", "cpu"], "requests.memory": ["requests", "memory"],
	"limits.cpu": ["limits", "cpu"], "limits.memory": ["limits", "memory"],
}
