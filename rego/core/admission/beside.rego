# METADATA
# description: What other targets of the same walk bring, if they may go to this target's cluster. Only names are known.
package audit.core.admission.beside

_kinds := data.audit.catalog.admission.references

_hiding := data.audit.catalog.admission.hiding

default types := []

types := inventory.beside("").types

# One of them has something that may create the object.
may_create(_) if _may_create_anything

may_create(reference) if inventory.has_beside(_kinds[reference.kind].type, reference.namespace, "")

may_create(reference) if {
	some type in inventory.beside(reference.namespace).types
	type in _kinds[reference.kind].created_by
}

# Only the whole object tells whether a custom resource makes pods, and so perhaps their account.
may_create(reference) if {
	reference.kind == "ServiceAccount"
	some type in inventory.beside(reference.namespace).types
	[group, _] := split(type, "/")
	contains(group, ".")
	not endswith(group, ".k8s.io")
}

_may_create_anything if {
	some reason in inventory.beside("").gaps
	reason in _hiding.anything
}

_may_create_anything if "helm.toolkit.fluxcd.io/HelmRelease" in types

_may_create_anything if {
	some type in types
	_hiding.deployers[type]
}

_may_create_anything if {
	some type in types
	endswith(split(type, "/")[0], "kro.run")
}
