# METADATA
# description: The removed objects that their deployer will delete, and that take data with them.
package audit.core.update.removals

import data.audit.core.update.deployer
import data.audit.core.update.loss
import data.audit.lib.change

# [{"item", "lost"}]. A Namespace stands for what is in it.
found := [removal | some removal in _losing; not namespace_of(removal.item) in namespaces]

# The names of the Namespaces among them.
namespaces := {removal.item.metadata.name | some removal in _losing; removal.item._audit.type == "Namespace"}

_losing := [{"item": item, "lost": lost} |
	some item in change.removed
	lost := loss.of(item)
	not _is_kept(item)
	not update.moved(item)
	not _may_be_hidden(item)
]

_cluster_scoped := {"Namespace", "apiextensions.k8s.io/CustomResourceDefinition"}

namespace_of(item) := "" if item._audit.type in _cluster_scoped

namespace_of(item) := item.metadata.namespace if not item._audit.type in _cluster_scoped

_is_kept(item) if deployer.keeps(item)

# What a kro instance made goes only when the instance does.
_is_kept(item) if {
	creator := update.provenance(item).creator
	creator._audit.id in _removed_ids
	deployer.keeps(creator)
}

_removed_ids := {item._audit.id | some item in change.removed}

# The object may still be deployed, by something that was not read.
_may_be_hidden(item) if {
	some namespace in _namespaces_with_unread_objects
	_may_hold(namespace, item)
}

_may_be_hidden(item) if {
	some other in added(item)
	regex.match(`\$\{|<pending: `, other.metadata.name)
}

_may_hold("", _)

_may_hold(namespace, item) if namespace_of(item) in {"", namespace}

_namespaces_with_unread_objects contains gap.namespace if {
	some gap in update.gaps()
	gap.reason in {
		"build-failed", "cluster-selector", "evaluation-failed", "failed-expansion", "missing-definition", "not-audited",
		"not-fetched", "not-followed", "partial-selection", "pending-value", "unread-input", "unrendered", "unseen-values",
	}
}

_namespaces_with_unread_objects contains gap.namespace if {
	some gap in update.gaps()
	split(gap.resource, "/")[0] in (_deployer_kinds | _kro_kinds)
}

_deployer_kinds := {"Application", "ApplicationSet", "HelmChart", "HelmRelease", "Kustomization", "ResourceSet"}

_kro_kinds := {trim_prefix(type, "kro.run/") | some type in inventory.types(); startswith(type, "kro.run/")}

# The new objects of a removed one's type and namespace.
added(item) := [other |
	some other in _added_by_type[item._audit.type]
	namespace_of(other) == namespace_of(item)
]

_added_by_type := {type: _added_of_type(type) | some type in {item._audit.type | some item in change.removed}}

_added_of_type(type) := [item |
	type in (_cluster_scoped | {"PersistentVolumeClaim", "apps/StatefulSet"})
	some item in inventory.all(type)
	not item._audit.snapshot
	is_string(item.metadata.name)
	not update.earlier(item)
]
