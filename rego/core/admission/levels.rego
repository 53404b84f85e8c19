# METADATA
# description: The level of the Pod Security Standards that a namespace enforces, and at which versions.
# custom:
#   needs: [secured]
package audit.core.admission.levels

import data.audit.core.view

_enforce := "pod-security.kubernetes.io/enforce"

# The oldest server that is considered when the cluster's version is not known.
_oldest_minor := 33

# The minor versions that the API server may have.
server_minors := stated if {
	stated := snapshot.kubernetes_minors()
	count(stated) == 1
} else := numbers.range(_oldest_minor, kube.pod_security_labels({}).minor)

# kube.pod_security_labels of a Namespace's view, without the labels that are not known yet.
policy(item) := kube.pod_security_labels({key: value |
	some key, value in item.metadata.labels
	not view.not_known_yet(value)
})

# Undefined if the Namespace has no check for its pods. The versions run from the newest to the oldest.
enforced(item, minors) := {
	"level": labelled.level,
	"name": $"{labelled.level}:{labelled.version}",
	"versions": [$"v1.{minor}" | some minor in array.reverse(sort({min([each, labelled.minor]) | some each in minors}))],
	"at": view.at(item, ["metadata", "labels", _enforce]),
} if {
	item.metadata.labels[_enforce]
	not view.not_known_yet(object.get(item.metadata.labels, $"{_enforce}-version", ""))
	labelled := policy(item)
	labelled.refused == []
	labelled.level != "privileged"
}
