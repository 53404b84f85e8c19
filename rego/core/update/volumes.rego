# METADATA
# description: Whether the data behind a claim outlives it.
package audit.core.update.volumes

# The class that a claim, or a template of one, names. It is undefined for one that takes the default.
written_class(claim) := name if {
	name := claim.metadata.annotations["volume.beta.kubernetes.io/storage-class"]
	is_string(name)
} else := name if {
	name := claim.spec.storageClassName
	is_string(name)
}

# The claim's volume has the policy Retain, or else its class has. A snapshot's copy may say which those are.
is_retained(claim) if _policy(_copies(claim)) == "Retain"

# The claims that a StatefulSet makes from a template are retained.
is_template_retained(template) if _class_policy([template]) == "Retain"

_copies(claim) := array.concat([live | live := update.live(claim)], [claim])

_policy(copies) := policy if {
	bound := [volume | some volume in _volumes; some claim in copies; _is_bound(volume, claim)]
	policy := object.get(bound[0], ["spec", "persistentVolumeReclaimPolicy"], "Retain")
} else := _class_policy(copies)

_is_bound(volume, claim) if volume.metadata.name == claim.spec.volumeName

_is_bound(volume, claim) if {
	volume.spec.claimRef.name == claim.metadata.name
	volume.spec.claimRef.namespace == claim.metadata.namespace
}

_class_policy(copies) := class.reclaimPolicy if {
	names := array.concat([written_class(claim) | some claim in copies], _default_class)
	class := _classes[names[0]]
}

_volumes := update.known("PersistentVolume")

_classes := {class.metadata.name: class |
	some class in update.known("storage.k8s.io/StorageClass")
	is_string(class.metadata.name)
}

_default_classes := [name |
	some name, class in _classes
	class.metadata.annotations["storageclass.kubernetes.io/is-default-class"] == "true"
]

# Of several, the one that was the default when the claim was made is not known.
_default_class := [name | count(_default_classes) == 1; some name in _default_classes]
