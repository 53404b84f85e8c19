# METADATA
# description: The cluster-scoped objects that change what a namespace is charged.
package audit.core.quota.cluster

import data.audit.core.cluster_quota.quotas as cluster_quotas
import data.audit.core.pod.container
import data.audit.core.view

_runtime_classes := shape.all("node.k8s.io/RuntimeClass")

runtime_classes := {item.name: item | some item in _runtime_classes; item.problems == []}

_priority_classes := shape.all("scheduling.k8s.io/PriorityClass")

# Of several defaults the cluster takes the one with the lowest value.
default default_priority_class := ""

default_priority_class := min([[object.get(item, "value", 0), item.name] |
	some item in _priority_classes
	item.globalDefault == true
])[1]

# Of several defaults the cluster takes the newest, and then the first by name.
default_storage_class := min([item.name | some item in _default_classes; _created(item) == newest]) if {
	newest := max([_created(item) | some item in _default_classes])
}

_created(item) := object.get(item.metadata, "creationTimestamp", "")

_default_classes contains item if {
	some item in shape.all("storage.k8s.io/StorageClass")
	some key in ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"]
	item.metadata.annotations[key] == "true"
}

# The extended resource that each DeviceClass provides, or "" for none. One that is not known yet is left out.
device_classes := {item.name: name |
	some item in shape.all("resource.k8s.io/DeviceClass")
	container.devices_are_resources
	item.problems == []
	name := object.get(item, ["spec", "extendedResourceName"], "")
	not view.not_known_yet(name)
}

unreadable_nodes := [shape.read(id) | some id in kube.unreadable_nodes()]

_quotas := [item | some item in cluster_quotas.items]

oddities := [odd | some item in array.concat(_runtime_classes, _quotas); some odd in view.located(item, item.oddities)]

problems := [problem |
	some item in array.flatten([_runtime_classes, _priority_classes, unreadable_nodes, _quotas])
	some problem in view.located(item, item.problems)
]
