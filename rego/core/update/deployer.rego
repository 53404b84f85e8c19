# METADATA
# description: >-
#   Which tools may deploy an object, and what it tells them. The object is a link of update.provenance's lineage, with
#   its `tools`.
package audit.core.update.deployer

application := "argoproj.io/Application"

application_set := "argoproj.io/ApplicationSet"

kustomization := "kustomize.toolkit.fluxcd.io/Kustomization"

helm_release := "helm.toolkit.fluxcd.io/HelmRelease"

resource_set := "fluxcd.controlplane.io/ResourceSet"

# The written object that an item is or was created for, and then its deployers, the nearest first.
lineage(item) := [object.union(link, {"tools": _tools(links, i)}) |
	links := update.provenance(item).lineage
	some i, link in links
]

# The item itself. No marker counts on what a kro instance creates.
link_of(item) := {"metadata": item.metadata, "tools": {"kro"}} if {
	update.provenance(item).created
} else := lineage(item)[0]

# The tools whose markers count: the one that is known to deploy the object, or else all.
_tools(links, i) := {_tool_of_type[links[i + 1].type]} if {
	links[i + 1]
} else := {"argocd", "flux", "flux-operator", "helm"}

_tool_of_type := {
	application: "argocd",
	application_set: "applicationset",
	helm_release: "helm",
	kustomization: "flux",
	resource_set: "flux-operator",
}

# Whether Flux is given a setting, by label or annotation. The value is in lower case here, and may be in any.
# https://github.com/fluxcd/kustomize-controller/blob/v1.7.0/docs/spec/v1/kustomizations.md
flux(link, name, value) if {
	"flux" in link.tools
	_is_marked(link, $"kustomize.toolkit.fluxcd.io/{name}", value)
}

# The same for what a ResourceSet deploys.
# https://fluxoperator.dev/docs/crd/resourceset/
flux_operator(link, name, value) if {
	"flux-operator" in link.tools
	_is_marked(link, $"fluxcd.controlplane.io/{name}", value)
}

_is_marked(link, key, value) if {
	some section in ["annotations", "labels"]
	written := link.metadata[section][key]
	is_string(written)
	lower(written) == value
}

# Whether Argo CD is given a sync option, such as Force=true.
# https://github.com/argoproj/argo-cd/blob/v3.1.0/docs/user-guide/sync-options.md
argocd(link, option) if {
	option in sync_options(link)
	"argocd" in link.tools
}

sync_options(link) := listed(link, "argocd.argoproj.io/sync-options")

# The items of an annotation that Argo CD splits at its commas.
listed(link, key) := [trim_space(item) |
	written := link.metadata.annotations[key]
	is_string(written)
	some item in split(written, ",")
]

helm_keeps(link) if {
	written := link.metadata.annotations["helm.sh/resource-policy"]
	is_string(written)
	lower(trim_space(written)) == "keep"
	"helm" in link.tools
}

# Helm installs the files of a chart's crds, and then leaves them alone. Argo CD applies them like any other.
helm_installs_once(link) if {
	link.installed_once
	"helm" in link.tools
}

# A hook is created for each release, and is no part of what is updated or pruned.
is_hook(link) if {
	link.metadata.annotations["argocd.argoproj.io/hook"]
	"argocd" in link.tools
}

is_hook(link) if {
	link.metadata.annotations["helm.sh/hook"]
	"helm" in link.tools
}

is_hook(link) if {
	link.metadata.annotations["helm.sh/hook"] != "crd-install"
	"argocd" in link.tools
}

# Nothing that happens to the manifest reaches the cluster.
leaves_alone(link) if flux(link, "ssa", "ignore")

leaves_alone(link) if flux(link, "reconcile", "disabled")

leaves_alone(link) if helm_installs_once(link)

# The object stays in the cluster when its manifest is removed, and when its deployer is.
keeps(link) if leaves_alone(link)

keeps(link) if link.if_absent

keeps(link) if flux(link, "prune", "disabled")

keeps(link) if flux_operator(link, "prune", "disabled")

keeps(link) if helm_keeps(link)

keeps(link) if is_hook(link)
