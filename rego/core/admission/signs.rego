# METADATA
# description: What the inputs and snapshots show of software that changes pods or namespaces as they are created.
package audit.core.admission.signs

import data.audit.core.admission.beside

_catalog := data.audit.catalog.admission.signs

mutator if _shown(_catalog.mutators)

mutator if _openshift

# A new namespace may get more ServiceAccounts than `default`.
account_generator if _shown(_catalog.generators)

account_generator if _openshift

_openshift if _holds(_catalog.openshift.types)

# A manifest of the Namespace lacks the annotations that the cluster's copy has.
_openshift if {
	manifests := [item._audit.id | some item in inventory.mentioning("Namespace", _catalog.openshift.annotation)]
	some id in array.concat(manifests, [item.id | some item in snapshot.objects("Namespace")])
	some key, _ in inventory.at({"object": id, "path": ["metadata", "annotations"]})
	startswith($"{key}", _catalog.openshift.annotation)
}

_shown(sign) if _holds(sign.types)

_shown(sign) if {
	some type in _catalog.kyverno_policies
	some policy in inventory.mentioning(type, sign.kyverno_rule)
	some rule in policy.spec.rules
	rule[sign.kyverno_rule]

	# A rule does one thing. An export can have the others as empty mappings.
	object.get(rule, "validate", {}) == {}
}

# Of another target's policies only the names are known.
_shown(_) if {
	some type in beside.types
	type in _catalog.kyverno_policies
}

_holds(patterns) if {
	some types in [inventory.types(), beside.types]
	some type in types
	some pattern in patterns
	glob.match(pattern, ["/"], type)
}
