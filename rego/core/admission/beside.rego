# METADATA
# description: What other targets of the same walk bring, if they may go to this target's cluster.
# custom:
#   needs: [referring]
package audit.core.admission.beside

import data.audit.core.admission.references

_kinds := data.audit.catalog.admission.references

has(reference) if [reference.kind, reference.namespace, reference.name] in _objects

_objects contains [kind, item.namespace, item.name] if {
	some kind, about in _kinds
	some item in inventory.beside(about.type)
}

# One of them has something that may create the object.
may_create(reference) if {
	some type in _kinds[reference.kind].created_by
	some item in inventory.beside(type)
	references.scope(reference.kind, item.namespace) == reference.namespace
}

may_create(_) if _deploys

_deploys if inventory.beside("helm.toolkit.fluxcd.io/HelmRelease") != []

_deploys if {
	some type, _ in data.audit.catalog.admission.hiding.deployers
	inventory.beside(type) != []
}
