# METADATA
# description: What one PersistentVolumeClaim or ResourceClaim is charged.
package audit.core.quota.claims

size(claim) := claim.spec.resources.requests.storage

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

# Of alternatives, the largest count of each class is charged.
device_amounts(spec) := amounts.sum([amounts.max([_devices(option) | some option in _options(request)]) |
	some request in spec.devices.requests
])

_options(request) := request.firstAvailable if {
	request.firstAvailable
} else := [object.get(request, "exactly", request)]

_devices(option) := {key: _device_count(option)} if {
	key := concat(".", [option.deviceClassName, "deviceclass.resource.k8s.io/devices"])
}

# All is charged as the most that a claim can be given. A count of 0 is unset, and so 1.
_device_count(option) := 32 if {
	option.allocationMode == "All"
} else := max([1, object.get(option, "count", 1)])
