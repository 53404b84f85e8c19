# METADATA
# description: What data goes when an object is deleted.
package audit.core.update.loss

import data.audit.core.update.volumes

# Words for what is lost with an object of the base. It is undefined if nothing is.
of(item) := "its volume" if {
	item._audit.type == "PersistentVolumeClaim"
	not volumes.is_retained(item)
}

of(item) := "the volumes of its claims, since it has whenDeleted: Delete" if {
	item._audit.type == "apps/StatefulSet"
	item.spec.persistentVolumeClaimRetentionPolicy.whenDeleted == "Delete"
	_has_unretained_template(item)
}

of(item) := $"the volumes of {_listed(holders)}" if {
	item._audit.type == "Namespace"

	# The API server does not delete these.
	not item.metadata.name in {"default", "kube-public", "kube-system"}
	holders := {holder.label | some holder in _holders; holder.namespace == item.metadata.name}
	count(holders) > 0
}

of(item) := _listed(instances) if {
	item._audit.type == "apiextensions.k8s.io/CustomResourceDefinition"
	instances := {instance._audit.label | some instance in update.known($"{item.spec.group}/{item.spec.names.kind}")}
	count(instances) > 0
}

_holders contains _holder(claim) if {
	some claim in update.known("PersistentVolumeClaim")
	not volumes.is_retained(claim)
}

_holders contains _holder(workload) if {
	some type in ["apps/StatefulSet", "apps.kruise.io/StatefulSet", "apps.kruise.io/CloneSet"]
	some workload in update.known(type)
	_has_unretained_template(workload)
}

_holder(item) := {"label": item._audit.label, "namespace": item.metadata.namespace}

_has_unretained_template(workload) if {
	some template in workload.spec.volumeClaimTemplates
	not volumes.is_template_retained(template)
}

_listed(labels) := concat(", ", sort(labels)) if count(labels) <= 3

_listed(labels) := $"{concat(", ", array.slice(sort(labels), 0, 3))} and {count(labels) - 3} more" if count(labels) > 3
