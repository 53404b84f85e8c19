# METADATA
# description: The settings of each revision of Istio, from its ConfigMap or its IstioOperator.
# custom:
#   needs: [istio]
package audit.core.injector.istio_values

import data.audit.catalog.injector.istio as catalog
import data.audit.core.injector.configuration
import data.audit.core.injector.sizes
import data.audit.core.pod.container

index := {
	"revisions": {name: configuration.chosen(found, _defaults) | some name, found in pairs.group(_candidates)},
	"unconfigured": configuration.chosen([], _defaults),
	"tags": _tags,
}

_defaults := _settings(catalog.values)

_candidates := array.concat(
	[[_revision(trim_prefix(suffix, "-")), configuration.candidate(item, ["data", "values"], 0, _of_config_map(item))] |
		some item in inventory.mentioning("ConfigMap", catalog.config_map)
		startswith(item.metadata.name, catalog.config_map)
		suffix := trim_prefix(item.metadata.name, catalog.config_map)
		regex.match(`^(-|$)`, suffix)
	],
	[[_revision(revision), configuration.candidate(item, _operator_path(item), 1, _of_operator(item))] |
		some item in inventory.all("install.istio.io/IstioOperator")
		not item.spec.profile == "empty"
		not item.spec.components.pilot.enabled == false
		revision := $`{configuration.setting(item, ["spec", "revision"], "")}`
	],
)

_revision("") := "default"

_revision(name) := name if name != ""

_operator_path(item) := _resources_path if {
	object.get(item, _resources_path, false)
} else := ["spec"]

_resources_path := ["spec", "values", "global", "proxy", "resources"]

_of_config_map(item) := _settings(json.unmarshal(item.data.values)) if {
	json.is_valid(item.data.values)
} else := null

# https://github.com/istio/istio/blob/1.30.3/operator/pkg/render/manifest.go
_of_operator(item) := _settings(object.union_n([catalog.values, profile, cni, older, values, tag])) if {
	configuration.has_section(item, ["spec", "components", "cni"])
	configuration.has_section(item, ["spec", "values", "global"])
	name := configuration.setting(item, ["spec", "profile"], "")
	values := configuration.setting(item, ["spec", "values"], {})
	version := configuration.setting(item, ["spec", _compatibility], object.get(values, _compatibility, ""))
	not contains($"{name}{version}{object.get(item, ["spec", "components", "cni", "enabled"], "")}", "${")
	profile := object.get(catalog.profiles, [name], {})
	cni := {"pilot": {"cni": {"enabled": true}} | item.spec.components.cni.enabled == true}
	older := object.union_n([catalog.before_native | _minor($"{version}") < catalog.native_since.istio])
	tag := object.union_n([{"global": {"tag": given}} | given := item.spec.tag; not given in {null, ""}])
} else := null

_compatibility := "compatibilityVersion"

# Undefined if a setting has the wrong type.
_settings(values) := settings if {
	is_object(values)
	every path in _sections {
		configuration.has_section(values, path)
	}
	settings := {
		"resources": _resources(configuration.setting(values, ["global", "proxy", "resources"], {})),
		"policy": configuration.setting(values, ["global", "proxy", "autoInject"], "enabled"),
		"cni": configuration.setting(values, ["pilot", "cni", "enabled"], false),
		"native": _native(lower($`{configuration.setting(values, ["pilot", "env", "ENABLE_NATIVE_SIDECARS"], "")}`), values),
		"by_default": _webhook(values, "enableNamespacesByDefault", false),
		"never": _selectors(_webhook(values, "neverInjectSelector", [])),
		"always": _selectors(_webhook(values, "alwaysInjectSelector", [])),
		"own_templates": {name | some name, _ in _webhook(values, "templates", {})},
		"default_templates": _webhook(values, "defaultTemplates", ["sidecar"]),
	}
	is_boolean(settings.cni)
	is_boolean(settings.by_default)
	is_array(settings.default_templates)
}

_sections := [
	["global", "proxy", "resources"],
	["pilot", "cni"],
	["pilot", "env"],
	["sidecarInjectorWebhook", "templates"],
]

_webhook(values, name, otherwise) := configuration.setting(values, ["sidecarInjectorWebhook", name], otherwise)

_resources(written) := {"requests": _amounts(written, "requests"), "limits": _amounts(written, "limits")}

_amounts(resources, kind) := read if {
	written := configuration.setting(resources, [kind], {})
	is_object(written)
	present := {name: value | some name, value in written; value != null}
	read := {name: sizes.amount(value) | some name, value in present; container.known(name)}
	count(read) == count(present)
}

# Istio passes over a selector that is empty or not valid.
_selectors(list) := [each |
	some each in list
	[term | some field in ["matchLabels", "matchExpressions"]; some term in each[field]] != []
	not selector.error(each)
] if {
	is_array(list)
	not contains(json.marshal(list), "${")
	every each in list {
		configuration.is_selector(each)
	}
}

_native("true", _) := true

_native("false", _) := false

_native("auto", _) := _kubelets_are_new

_native(other, values) := false if {
	_is_unset(other)
	_minor(_tag(values)) < catalog.native_since.istio
} else := _kubelets_are_new if {
	_is_unset(other)
	not contains(_tag(values), "${")
}

_is_unset(text) if {
	not text in {"true", "false", "auto"}
	not contains(text, "${")
}

_tag(values) := $`{configuration.setting(values, ["global", "tag"], "")}`

default _kubelets_are_new := true

_kubelets_are_new := false if {
	some node in shape.all("Node")
	_minor($"{object.get(node, ["status", "nodeInfo", "kubeletVersion"], "")}") < catalog.native_since.kubelet
}

_minor(version) := to_number(regex.find_all_string_submatch_n(`^v?1\.([1-9]\d{0,3}|0)\b`, version, 1)[0][1])

# By tag, the revision that it stands for.
_tags := {tag: _revision(min(revisions)) |
	some tag, revisions in pairs.group([[labels[catalog.keys.tag], labels[catalog.keys.revision]] |
		some item in inventory.mentioning("admissionregistration.k8s.io/MutatingWebhookConfiguration", catalog.keys.tag)
		labels := item.metadata.labels
		is_string(labels[catalog.keys.tag])
	])
}
