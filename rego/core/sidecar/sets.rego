# METADATA
# description: The SidecarSets that the cluster accepts, prepared for matching and sizing.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.sets

import data.audit.core.place
import data.audit.core.pod.container
import data.audit.core.sidecar.validation
import data.audit.core.view

_name_label := "kubernetes.io/metadata.name"

items := shape.all("apps.kruise.io/SidecarSet")

refusals := {item.id: validation.refusals(item) | some item in items}

_valid := [_prepared(item) | some item in items; item.problems == []; refusals[item.id] == set()]

# Each is compared with those accepted before it, paused ones too.
conflicts := [{"set": _valid[c.index], "entry": _valid[c.index].entries[c.claim], "holder": _valid[c.holder]} |
	some c in kruise.conflicts(_valid)
]

_in_conflict := {conflict.set.name | some conflict in conflicts}

# By name, so that the order of the input does not decide that of the containers.
accepted := [by_name[name] | some name in object.keys(by_name)] if {
	by_name := {each.name: each | some each in _valid; not each.name in _in_conflict}
}

# The sets with a placeholder or a pending value: what they inject, and where, is unknown.
unresolved := [problem |
	some item in items
	refusals[item.id] == set()
	some problem in view.located(item, item.problems)
]

_prepared(item) := {
	"item": item,
	"name": item.name,
	"base": concat("", [base | base := validation.canary_base(item)]),
	"paused": object.get(item.spec, ["injectionStrategy", "paused"], false),
	"selector": item.spec.selector,
	"compared_labels": _compared(item.spec.selector),
	"namespace_selector": _namespace_selector(item),
	"compared_namespace_labels": _compared(_namespace_selector(item)),
	"name_selector": _name_terms(_namespace_selector(item)),
	"entries": entries,
	"claims": [concat("/", [c.list, c.name]) | some c in entries],
	"declared": {c.name | some c in entries},
	"sidecars": [_sidecar(item, c, name) | some c in entries; some name in _injected_names(c)],
} if {
	entries := validation.entries(item)
}

_namespace_selector(item) := {"matchLabels": {_name_label: name}, "matchExpressions": []} if {
	name := validation.fixed_namespace(item)
} else := object.union({"matchLabels": {}, "matchExpressions": []}, item.spec.namespaceSelector) if {
	item.spec.namespaceSelector
} else := null

# The labels whose value a selector reads.
_compared(null) := set()

_compared(s) := object.keys(object.get(s, "matchLabels", {})) | by_terms if {
	s != null
	by_terms := {term.key | some term in s.matchExpressions; term.values[0]}
}

# The part of a namespace selector that can be decided without the Namespace.
_name_terms(null) := null

_name_terms(s) := {
	"matchLabels": object.filter(s.matchLabels, [_name_label]),
	"matchExpressions": [term | some term in s.matchExpressions; term.key == _name_label],
} if {
	s != null
}

# A hot upgrade keeps two copies, each with the full resources.
_injected_names(c) := [$"{c.name}-1", $"{c.name}-2"] if {
	c.upgradeStrategy.upgradeType == "HotUpgrade"
	container.role(c.list, c) != "init"
} else := [c.name]

_sidecar(item, c, name) := {
	"name": name,
	"declared": c.name,
	"injector": "kruise",
	"set": item.name,
	"from_snapshot": item.snapshot,
	"list": c.list,
	"role": container.role(c.list, c),
	"before": _goes_before(c),
	"at": c.at,
	"written": c.at,
	"resources": c.resources,
	"policy": _policy(c),
	"volumes": _volumes(item, c),
	"places": {kind: _places(c, kind) | some kind in ["requests", "limits"]},
}

# The webhook adds only the volumes that an injected container mounts, as a directory or as a device.
# https://github.com/openkruise/kruise/blob/07169cfac7b9/pkg/webhook/pod/mutating/sidecarset.go
_volumes(item, c) := [object.union(volume, {"at": view.at(item, ["spec", "volumes", i])}) |
	mounted := {mount.name | some field in ["volumeMounts", "volumeDevices"]; some mount in c[field]}
	some i, volume in item.spec.volumes
	volume.name in mounted
]

_goes_before(c) if {
	c.podInjectPolicy == "BeforeAppContainer"
} else := false if {
	c.podInjectPolicy != ""
} else := c.list == "containers"

_policy(c) := {
	"mode": c.resourcesPolicy.targetContainersMode,
	"regex": object.get(c.resourcesPolicy, "targetContainersNameRegex", ""),
	"leaves": validation.leaves(c),
} if {
	c.resourcesPolicy
} else := false

_places(c, kind) := object.union(
	{name: place.below(c.at, ["resources", kind, name]) | some name, _ in c.resources[kind]},
	{leaf.name: leaf.at | some leaf in validation.leaves(c); leaf.kind == kind},
)
