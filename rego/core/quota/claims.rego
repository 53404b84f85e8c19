# METADATA
# description: What one PersistentVolumeClaim or ResourceClaim is charged.
package audit.core.quota.claims

import data.audit.core.pod.container

# After a failed expansion was taken back, the larger size that was allocated is still charged.
size(claim) := claim.status.allocatedResources.storage if {
	quantity.compare(claim.status.allocatedResources.storage, claim.spec.resources.requests.storage) > 0
} else := claim.spec.resources.requests.storage

# "" is no class. Undefined if the cluster's default would decide, and that is not among the inputs.
class(claim) := name if {
	name := _written_class(claim)
	not contains(name, "${")
} else := input._audit.cluster.quota.default_storage_class if {
	not _written_class(claim)
}

_written_class(claim) := claim.metadata.annotations["volume.beta.kubernetes.io/storage-class"] if {
	claim.metadata.annotations["volume.beta.kubernetes.io/storage-class"]
} else := claim.spec.storageClassName

# [{"reason", "what", "why"}]: what a quota of the namespace asks about the claim, and the inputs do not tell.
doubts(claim) := array.concat(
	[{"reason": "unknown-storage-class", "what": "storage class", "why": _why_no_class(claim)} |
		input._audit.local.quota.limits_classes
		not class(claim)
	],
	[{"reason": "unresolved-value", "what": "volume attributes class", "why": "it is a placeholder"} |
		"VolumeAttributesClass" in input._audit.local.quota.scopes
		contains(claim.spec.volumeAttributesClassName, "${")
	],
)

_why_no_class(claim) := "it is a placeholder" if {
	_written_class(claim)
} else := "no default StorageClass is among the inputs"

volume_charge(claim, counts) := {
	"counts": counts,
	"each": object.union({"requests.storage": size(claim), "persistentvolumeclaims": "1"}, _class_keys(claim)),
	"claim": object.get(claim.spec, "volumeAttributesClassName", ""),
}

_class_keys(claim) := {
	concat(".", [name, "storageclass.storage.k8s.io/requests.storage"]): size(claim),
	concat(".", [name, "storageclass.storage.k8s.io/persistentvolumeclaims"]): "1",
} if {
	name := class(claim)
	name != ""
} else := {}

class_suffix := ".deviceclass.resource.k8s.io/devices"

# What a ResourceClaim among the inputs is charged. The scheduler makes one for a pod's extended resources, which are
# charged with the pod.
held_devices(claim) := _by_class(claim.spec) if {
	claim.metadata.annotations["resource.kubernetes.io/extended-resource-claim"] == "true"
} else := device_amounts(claim.spec)

# The devices of a class that provides an extended resource are also charged as requests, under both of its names.
# https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/quota/v1/evaluator/core/resource_claims.go
device_amounts(spec) := amounts.sum(array.concat([by_class], as_requests)) if {
	by_class := _by_class(spec)
	as_requests := [{$"requests.{resource}": n, $"requests.{container.device_class_prefix}{name}": n} |
		some key, n in by_class
		name := trim_suffix(key, class_suffix)
		resource := input._audit.cluster.quota.device_classes[name]
		resource != ""
	]
}

# Of alternatives, the largest count of each class is charged.
_by_class(spec) := amounts.sum([amounts.max([_devices(option) | some option in _options(request)]) |
	some request in spec.devices.requests
])

_options(request) := request.firstAvailable if {
	request.firstAvailable
} else := [object.get(request, "exactly", request)]

_devices(option) := {key: _device_count(option)} if {
	key := concat("", [option.deviceClassName, class_suffix])
}

# All is charged as the most that a claim can be given. A count of 0 is unset, and so 1.
_device_count(option) := 32 if {
	option.allocationMode == "All"
} else := max([1, object.get(option, "count", 1)])
