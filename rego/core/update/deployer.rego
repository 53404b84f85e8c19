# METADATA
# description: >-
#   Which tools may deploy an object, and what they are told about it. Today that is what the object itself carries.
#   What a Kustomization or an Application says of all its objects belongs here too, read from `of(item)`.
package audit.core.update.deployer

# The object that deploys this one. It is undefined if the inputs do not show one.
of(item) := update.provenance(item).deployer

# The tools whose markers count: the one that is known to deploy the object, or else all.
tools(item) := {"kro"} if {
	update.provenance(item).creator._audit.id != item._audit.id
} else := {_tool_of_type[of(item)._audit.type]} if {
	of(item)
} else := {"argocd", "flux", "helm"}

_tool_of_type := {
	"argoproj.io/Application": "argocd",
	"helm.toolkit.fluxcd.io/HelmRelease": "helm",
	"kustomize.toolkit.fluxcd.io/Kustomization": "flux",
}

# Whether Flux is given a setting, by label or annotation. The value is in lower case here, and may be in any.
# https://github.com/fluxcd/kustomize-controller/blob/v1.7.0/docs/spec/v1/kustomizations.md
flux(item, name, value) if {
	"flux" in tools(item)
	some section in ["annotations", "labels"]
	written := item.metadata[section][$"kustomize.toolkit.fluxcd.io/{name}"]
	is_string(written)
	lower(written) == value
}

# Whether Argo CD is given a sync option, such as Force=true.
# https://github.com/argoproj/argo-cd/blob/v3.1.0/docs/user-guide/sync-options.md
argocd(item, option) if {
	written := item.metadata.annotations["argocd.argoproj.io/sync-options"]
	is_string(written)
	"argocd" in tools(item)
	some listed in split(written, ",")
	trim_space(listed) == option
}

helm_keeps(item) if {
	written := item.metadata.annotations["helm.sh/resource-policy"]
	is_string(written)
	lower(trim_space(written)) == "keep"
	"helm" in tools(item)
}

# Helm installs the files of a chart's crds, and then leaves them alone. Argo CD applies them like any other.
helm_installs_once(item) if {
	update.provenance(item).installed_once
	"helm" in tools(item)
}

# A hook is created for each release, and is no part of what is updated or pruned.
is_hook(item) if {
	item.metadata.annotations["argocd.argoproj.io/hook"]
	"argocd" in tools(item)
}

is_hook(item) if {
	item.metadata.annotations["helm.sh/hook"]
	tools(item) & {"argocd", "helm"} != set()
}

# Nothing that happens to the manifest reaches the cluster.
leaves_alone(item) if flux(item, "ssa", "ignore")

leaves_alone(item) if flux(item, "reconcile", "disabled")

leaves_alone(item) if helm_installs_once(item)

# The object stays in the cluster when its manifest is removed.
keeps(item) if leaves_alone(item)

keeps(item) if flux(item, "prune", "disabled")

keeps(item) if argocd(item, "Prune=false")

keeps(item) if argocd(item, "Prune=confirm")

keeps(item) if helm_keeps(item)

keeps(item) if is_hook(item)
