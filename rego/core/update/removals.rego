# METADATA
# description: The removed objects that their deployer will delete, and that take data with them.
package audit.core.update.removals

import data.audit.core.update.deployer
import data.audit.core.update.loss
import data.audit.core.update.pruning
import data.audit.lib.change

# [{"item", "lost"}]. A Namespace stands for what is in it.
found := [removal | some removal in _losing; not namespace_of(removal.item) in namespaces]

# [{"item", "lost", "moved", "from"}]: what stays in the repository, and is deleted if an owner that it leaves acts
# before the one that it joins. The link that moved may be the item, or something that deploys it.
at_risk := [move | some move in _moving; not namespace_of(move.item) in namespaces]

# The names of the Namespaces among both.
namespaces := {each.item.metadata.name |
	some each in array.concat(_losing, _moving)
	each.item._audit.type == "Namespace"
}

_moving := [{"item": item, "lost": lost, "moved": links[i], "from": links[i + 1]} |
	some type in _holding_data
	some item in update.rehomed(type)
	earlier := update.earlier(item)
	lost := loss.of(earlier)
	links := deployer.lineage(earlier)
	i := _first_move_among(links, pruning.causes(links))
]

# The nearest link that moved, if the deletion starts at it or above it.
_first_move_among(links, causes) := [i | some i, link in links; link.moved_to; i <= max(causes)][0] if causes != []

_losing := [{"item": item, "lost": lost} |
	some item in change.removed
	lost := loss.of(item)
	_is_deleted(item)
	not update.moved(item)
	not _may_be_hidden(item)
]

_cluster_scoped := {"Namespace", "apiextensions.k8s.io/CustomResourceDefinition"}

_holding_data := _cluster_scoped | {"PersistentVolumeClaim", "apps/StatefulSet"}

namespace_of(item) := "" if item._audit.type in _cluster_scoped

namespace_of(item) := item.metadata.namespace if not item._audit.type in _cluster_scoped

_is_deleted(item) if pruning.causes(deployer.lineage(item)) != []

# kro deletes what an instance no longer creates.
_is_deleted(item) if {
	update.provenance(item).created
	deployer.lineage(item)[0].later
}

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
	type in _holding_data
	some item in inventory.all(type)
	not item._audit.snapshot
	is_string(item.metadata.name)
	not update.earlier(item)
]
