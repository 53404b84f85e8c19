# METADATA
# description: The conditions that the catalog of fixed fields names under `when`.
package audit.core.update.conditions

import data.audit.core.update.copies
import data.audit.core.update.volumes

# Whether a condition holds for a changed field, which lies within the catalog's path `fixed`.
holds(condition, _, _) if condition in _met

holds("once-set", fixed, _) if object.get(copies.before, fixed, null) != null

holds("still-set", fixed, _) if object.get(copies.after, fixed, null) != null

holds("had-value", _, field) if field.was != ""

# A volume's node affinity may trade a beta label for its successor.
holds("no-beta-label-replaced", _, field) if not contains(field.was, "beta.kubernetes.io/")

holds("no-beta-label-replaced", _, field) if field.is == ""

_before := copies.before.spec

_after := copies.after.spec

_met contains "immutable" if copies.before.immutable == true

_met contains "before-1.36" if snapshot.kubernetes_minor() < 36

# Jobs

_met contains "suspended" if _before.suspend == true

_met contains "not-suspended" if not _before.suspend == true

_met contains "not-scaled-with-parallelism" if not _scaled_with_parallelism

# Pods

_met contains "gated" if _before.schedulingGates

_met contains "not-gated" if not _before.schedulingGates

_met contains "gate-added" if {
	some gate in _after.schedulingGates
	not gate in object.get(_before, "schedulingGates", [])
}

_met contains "deadline-extended" if _after.activeDeadlineSeconds > _before.activeDeadlineSeconds

_met contains "deadline-extended" if {
	_before.activeDeadlineSeconds
	not _after.activeDeadlineSeconds
}

_met contains "toleration-removed" if count((_tolerations(_before) - _tolerations(_after)) - _default_tolerations) > 0

_met contains "node-affinity-loosened" if {
	count(_required_terms(_before)) > 0
	count(_required_terms(_before)) != count(_required_terms(_after))
}

_met contains "node-affinity-loosened" if {
	some i, term in _required_terms(_before)
	some list, requirements in term
	later := object.get(_required_terms(_after)[i], list, [])
	array.slice(later, 0, count(requirements)) != requirements
}

# Claims

_met contains "claim-grows" if _growth > 0

# A request may go back down after an expansion that failed, while it stays above what the volume has.
_met contains "claim-shrinks" if {
	_growth < 0
	not _above_capacity
}

_met contains "class-cannot-expand" if volumes.written_class(copies.after) == ""

_met contains "class-cannot-expand" if {
	class := inventory.get("storage.k8s.io/StorageClass", "", volumes.written_class(copies.after))
	object.get(class, "allowVolumeExpansion", false) in {false, null}
}

# Services

_met contains "has-cluster-ip" if not "ExternalName" in {_before.type, _after.type}

# The server keeps an address that the manifest no longer writes.
_met contains "address-replaced" if _before.clusterIP != _after.clusterIP

_met contains "address-replaced" if {
	_after.clusterIP == "None"
	not _before.clusterIP
}

_met contains "headless-exposed" if {
	_before.type == "ClusterIP"
	_before.clusterIP == "None"
	_after.type in {"NodePort", "LoadBalancer"}
}

_met contains "stays-load-balancer" if {_before.type, _after.type} == {"LoadBalancer"}

# Quotas and definitions

_met contains "other-scopes" if {scope | some scope in _before.scopes} != {scope | some scope in _after.scopes}

_met contains "storage-version-dropped" if {
	some stored in _before.versions
	stored.storage == true
	not stored.name in {version.name | some version in _after.versions}
}

# What the conditions above are made from

_scaled_with_parallelism if {
	_after.completionMode == "Indexed"
	_after.completions == _after.parallelism
}

_tolerations(spec) := {object.remove(toleration, ["tolerationSeconds"]) | some toleration in spec.tolerations}

# Admission puts these back.
_default_tolerations := {
	{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute"},
	{"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute"},
}

_required_terms(spec) := [term |
	some term in spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
]

_growth := _compare(_after.resources.requests.storage, _before.resources.requests.storage)

_above_capacity if _compare(_after.resources.requests.storage, update.live(input._audit.id).status.capacity.storage) > 0

_compare(a, b) := quantity.compare(a, b) if {
	not quantity.parse(a).error
	not quantity.parse(b).error
}
