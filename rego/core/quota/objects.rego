# METADATA
# description: What the namespace's objects other than workloads are charged.
package audit.core.quota.objects

import data.audit.core.quota.claims
import data.audit.core.quota.keys
import data.audit.core.view

_index := input._audit.local.quota

_once := {"total": 1, "ceiling": 1, "peak": 1}

_services := view.applied("Service")

# The fields that could not be read. Such an object adds only to its object count.
problems := array.concat(_index.problems, [problem |
	some item in _services
	item.problems != []
	some problem in view.located(item, item.problems)
])

# The objects that are charged more than their count, in the form of a workload's fact.
sources := array.flatten([
	[_source(item, claims.volume_charge(item, _once)) | some item in _index.volume_claims],
	[_source(item, {"counts": _once, "each": claims.held_devices(item)}) | some item in _index.device_claims],
	[_source(item, {"counts": _once, "each": _exposure(item.spec)}) | some item in _services; item.spec.type in _exposed],
])

_source(item, charge) := {
	"charges": [charge],
	"row": {"resource": item.label, "total": amounts.sum([charge.each]), "location": {"object": item.id}},
	"at": view.at(item, ["spec"]),
}

_exposed := {"NodePort", "LoadBalancer"}

_exposure(spec) := {
	"services.loadbalancers": count({1 | spec.type == "LoadBalancer"}),
	"services.nodeports": count([port | some port in spec.ports; _takes_node_port(spec, port)]),
}

_takes_node_port(spec, _) if spec.type == "NodePort"

_takes_node_port(spec, _) if not spec.allocateLoadBalancerNodePorts == false

_takes_node_port(_, port) if port.nodePort != 0

_kinds := inventory.kinds(input.name)

# Object counts, and what the control plane adds to them.
counted := {"counts": _once, "each": amounts.weighted_sum([
	[1, {_count_key(kind): kind.count | some kind in _kinds; not kind.type in _not_by_kind}],
	[1, {"persistentvolumeclaims": _index.unreadable_claims}],
	[-1, _index.rejected],
	[1, _implied],
	[1, given],
	[1, _api_service],
])}

# The objects behind one key of `counted`, as sources. Only an overrun asks, so no clean run lists them.
counted_under(key) := [object.union(_source(item, {"counts": _once, "each": {key: "1"}}), {"at": at}) |
	some item in _counted_items(key)
	at := view.at(item, ["kind"])
]

_counted_items(key) := array.concat(
	[item |
		some kind in _kinds
		not kind.type in _not_by_kind
		_count_key(kind) == key
		some item in view.applied(kind.type)
		not _index.policy_faults[item.id]
	],
	object.get(_implying, key, []),
)

# How many of those that a key counts come with the namespace.
unwritten(key) := object.get(given, key, 0) + object.get(_api_service, key, 0)

# Events are never charged. Pods and claims are counted with their other charges, so that scopes apply to them.
_not_by_kind := {"Event", "events.k8s.io/Event", "Pod", "PersistentVolumeClaim"}

_count_key(kind) := kind.resource if {
	kind.resource in keys.named_counts
} else := concat("/", ["count", kind.resource])

_selecting := [item | some item in _services; item.spec.selector != {}; not item.spec.type == "ExternalName"]

# By quota key, the objects for each of which a controller makes one object of that kind.
_implying := {
	"count/horizontalpodautoscalers.autoscaling": [item | some item in _index.making_hpas],
	"count/endpoints": [item | some item in _selecting; not inventory.has("Endpoints", input.name, item.name)],
	"count/endpointslices.discovery.k8s.io": [item | some item in _selecting; not inventory.owns(item.id)],
}

_implied := {key: count(items) | some key, items in _implying}

# What every namespace is given.
given["configmaps"] := 1 if not inventory.has("ConfigMap", input.name, "kube-root-ca.crt")

given["count/serviceaccounts"] := 1 if not inventory.has("ServiceAccount", input.name, "default")

# "default" is also where objects without a namespace are put, so it is the real one only if a quota names it.
default _api_service := {}

_api_service := {"services": 1, "count/endpoints": 1, "count/endpointslices.discovery.k8s.io": 1} if {
	input.name == "default"
	not inventory.has("Service", "default", "kubernetes")
	some quota in _index.quotas
	_names_default(quota)
}

_names_default(quota) if quota.shared

_names_default(quota) if shape.read(quota.id).metadata.namespace == "default"
