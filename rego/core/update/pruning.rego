# METADATA
# description: >-
#   Whether an object of the base is deleted because its deployer drops it, or drops something that deploys it. The
#   links are its deployer.lineage.
package audit.core.update.pruning

import data.audit.core.update.argocd
import data.audit.core.update.deployer

# The positions of the links that are deleted first, and take with them all down to the object.
causes(links) := [i |
	some i, _ in links
	_is_pruned(links, i)
	every link in array.slice(links, 0, i + 1) { not deployer.keeps(link) }
	every k, owner in array.slice(links, 1, i + 1) { _takes_with_it(owner, links[k]) }
]

# What deploys the last link is not known, and is taken to prune.
_is_pruned(links, i) if {
	i == count(links) - 1
	not links[i].later
	not deployer.argocd(links[i], "Prune=false")
	not deployer.argocd(links[i], "Prune=confirm")
}

_is_pruned(links, i) if {
	owner := links[i + 1]
	_is_dropped(links[i], owner)

	# An owner may see the new files before its own new spec, or after.
	some copy in [owner.later, owner]
	_prunes(copy, links[i])
}

_is_dropped(link, _) if not link.later

# Flux spares an object that has the labels of its new owner, so it matters which of the two acts first.
# https://github.com/fluxcd/kustomize-controller/blob/v1.9.4/internal/controller/kustomization_controller.go
_is_dropped(link, owner) if {
	link.moved_to
	not _waits_for(owner, link.moved_to)
}

# A Kustomization waits until each dependency of the same source has applied the same revision.
_waits_for(owner, other) if {
	{owner.type, other.type} == {deployer.kustomization}
	_source_of(owner) == _source_of(other)
	every copy in [owner, owner.later] { _depends_on(copy, other) }
}

_depends_on(owner, other) if {
	some dependency in owner.spec.dependsOn
	dependency.name == other.name
	object.get(dependency, "namespace", owner.namespace) == other.namespace
}

_source_of(owner) := [ref.kind, object.get(ref, "namespace", owner.namespace), ref.name] if ref := owner.spec.sourceRef

_prunes(owner, link) if argocd.prunes(owner, link)

_prunes(owner, _) if _flux_prunes(owner)

_flux_prunes(owner) if owner.type in {deployer.helm_release, deployer.resource_set}

_flux_prunes(owner) if {
	owner.type == deployer.kustomization
	owner.spec.prune == true
}

# Both `flux bootstrap` and the operator make one that prunes.
_flux_prunes(owner) if owner.implied

# Whether deleting an owner deletes one of its objects.
_takes_with_it(owner, link) if argocd.cascades(owner, link)

_takes_with_it(owner, _) if {
	not owner.type in {deployer.application, deployer.application_set}
	not _is_paused(owner)
	not _orphans(owner)
}

_is_paused(owner) if owner.spec.suspend == true

_is_paused(owner) if {
	owner.type == deployer.resource_set
	owner.metadata.annotations["fluxcd.controlplane.io/reconcile"] == "disabled"
}

_orphans(owner) if {
	owner.type == deployer.kustomization
	owner.spec.deletionPolicy == "Orphan"
}

_orphans(owner) if {
	not _flux_prunes(owner)
	not _has_deleting_policy(owner)
}

_has_deleting_policy(owner) if owner.spec.deletionPolicy in {"Delete", "WaitForTermination"}
