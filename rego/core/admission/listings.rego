# METADATA
# description: The kinds of which the snapshots hold every object, as told by what each real listing contains.
# custom:
#   needs: [referring]
package audit.core.admission.listings

import data.audit.core.admission.signs

_kinds := data.audit.catalog.admission.references

# Why the cluster has no other object of a kind in a namespace. Undefined if it may have.
evidence("ServiceAccount", namespace) := $`a snapshot lists the ServiceAccounts of namespace "{namespace}"` if {
	namespace in _with_default_account
} else := $`namespace "{namespace}" is new, so it has only the ServiceAccounts that the manifests bring` if {
	"kube-system" in _namespaces
	not namespace in _in_cluster
	shape.get("Namespace", "", namespace).applied
	not signs.account_generator
}

evidence("PriorityClass", _) := "a snapshot lists the cluster's PriorityClasses" if _lists_priority_classes

evidence("RuntimeClass", _) := "a snapshot lists the cluster's RuntimeClasses" if _lists_runtime_classes

_with_default_account := {item.namespace | some item in _listed("ServiceAccount"); item.name == "default"}

_namespaces := {item.name | some item in _listed("Namespace")}

_in_cluster := _namespaces | {name | some name in snapshot.namespaces()}

_lists_priority_classes if {
	names := {item.name | some item in _listed(_kinds.PriorityClass.type)}
	every name in _kinds.PriorityClass.built_in {
		name in names
	}
}

# Only a cluster gives an object a uid.
_lists_runtime_classes if {
	some item in _listed(_kinds.RuntimeClass.type)
	inventory.at({"object": item.id, "path": ["metadata", "uid"]}) != ""
}

# One page of a longer list shows nothing to be missing.
_listed(type) := [item | some item in snapshot.objects(type); not item.paged]
