# METADATA
# description: >-
#   What an Application or an ApplicationSet of Argo CD does with the objects that it deploys. Both are links of
#   deployer.lineage.
package audit.core.update.argocd

import data.audit.core.update.deployer

# Whether an Application deletes, unasked, an object that it no longer has.
# https://github.com/argoproj/argo-cd/blob/master/gitops-engine/pkg/sync/sync_context.go
prunes(owner, link) if {
	owner.type == deployer.application
	automated := owner.spec.syncPolicy.automated
	automated.prune == true
	object.get(automated, "enabled", true) != false
	not _is_withheld(owner, link, "Prune")
}

prunes(owner, _) if {
	owner.type == deployer.application_set
	not _never_deletes(owner)
}

# Whether deleting an Application deletes one of its objects. Prune=false is no help here.
# https://github.com/argoproj/argo-cd/blob/master/controller/appcontroller.go
cascades(owner, link) if {
	owner.type == deployer.application
	_has_resources_finalizer(owner)
	link.type != "apiextensions.k8s.io/CustomResourceDefinition"
	not _is_withheld(owner, link, "Delete")
	not "keep" in deployer.listed(link, "helm.sh/resource-policy")
}

# The garbage collector deletes a set's Applications, unless a finalizer gives its controller the time to disown them.
# https://argo-cd.readthedocs.io/en/stable/operator-manual/applicationset/Controlling-Resource-Modification/
cascades(owner, _) if {
	owner.type == deployer.application_set
	not _disowns(owner)
}

_disowns(owner) if {
	_never_deletes(owner)
	_has_resources_finalizer(owner)
}

_never_deletes(owner) if owner.spec.syncPolicy.applicationsSync in {"create-only", "create-update"}

_has_resources_finalizer(owner) if {
	some finalizer in owner.metadata.finalizers
	some suffix in ["", "/background", "/foreground"]
	finalizer == $"resources-finalizer.argocd.argoproj.io{suffix}"
}

_is_withheld(owner, link, name) if _options(owner, link, name)[0] in {$"{name}=false", $"{name}=confirm"}

# The first one counts, so an object's own comes before its Application's.
_options(owner, link, name) := [option |
	some option in array.concat(deployer.sync_options(link), _sync_options(owner))
	startswith(option, $"{name}=")
]

_sync_options(owner) := [option | some option in owner.spec.syncPolicy.syncOptions; is_string(option)]

# Whether Force=true has no effect on an object, for which there are two copies and a lineage. Server-side apply never
# deletes, and a CRD is replaced in place.
ignores_force(copies, lineage) if {
	not _replaces(copies, lineage)
	not deployer.argocd(lineage[0], "ServerSideApply=false")
	_is_given([lineage[0]], lineage, "ServerSideApply=true")
}

ignores_force(copies, lineage) if {
	lineage[0].type == "apiextensions.k8s.io/CustomResourceDefinition"
	_replaces(copies, lineage)
}

_replaces(copies, lineage) if _is_given(copies, lineage, "Replace=true")

_is_given(copies, _, option) if {
	some copy in copies
	deployer.argocd(copy, option)
}

_is_given(_, lineage, option) if option in _sync_options(lineage[1])

# Whether an Application may apply the cluster's own value for some field of an object, and not the manifest's.
# https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/#respect-ignore-differences-configs
may_ignore(owner, link) if {
	owner.type == deployer.application
	"RespectIgnoreDifferences=true" in _sync_options(owner)
	some entry in owner.spec.ignoreDifferences
	_may_select(entry, link)
}

_may_select(entry, link) if {
	is_object(entry)
	parts := array.concat([""], split(link.type, "/"))
	_may_match(object.get(entry, "group", ""), parts[count(parts) - 2])
	_may_match(entry.kind, parts[count(parts) - 1])
	object.get(entry, "name", "") in {null, "", link.name}
	object.get(entry, "namespace", "") in {null, "", link.namespace}
}

_may_match(pattern, text) if [pattern, text] in {[text, text], [null, ""]}

_may_match(pattern, _) if {
	is_string(pattern)
	regex.match(`[*?\[{]`, pattern)
}
