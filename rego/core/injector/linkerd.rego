# METADATA
# description: Linkerd's proxy, as a link of the chain in audit.core.injector.chain.
# custom:
#   needs: [linkerd]
package audit.core.injector.linkerd

import data.audit.catalog.injector.linkerd as catalog
import data.audit.core.injector.after_kruise
import data.audit.core.injector.asked
import data.audit.core.injector.configuration
import data.audit.core.injector.sizes

# The configuration, for the cluster's index.
index := configuration.chosen(
	[configuration.candidate(item, ["data", "values"], 0, _of_config_map(item)) |
		some item in inventory.mentioning("ConfigMap", catalog.config_map)
		item.metadata.name == catalog.config_map
	],
	_read(catalog.values),
)

_of_config_map(item) := _read(yaml.unmarshal(item.data.values)) if {
	yaml.is_valid(item.data.values)
} else := null

# Undefined if a setting has the wrong type.
_read(values) := settings if {
	is_object(values)
	configuration.has_section(values, ["proxyInjector"])
	every size in catalog.sizes {
		configuration.has_section(values, ["proxy", "resources", size.name])
	}
	written := [[entry, text] |
		some entry in catalog.sizes
		text := configuration.setting(values, ["proxy", "resources", entry.name, entry.field], "")
		text != ""
	]
	settings := {
		"values": [{"kind": each.kind, "name": each.name, "amount": sizes.amount(text)} | some [each, text] in written],
		"native": configuration.setting(values, ["proxy", "nativeSidecar"], false),
		"cni": configuration.setting(values, ["cniEnabled"], false),
		"namespaces": _selector(object.get(values, ["proxyInjector", "namespaceSelector"], null)),
	}
	count(settings.values) == count(written)
	is_boolean(settings.native)
	is_boolean(settings.cni)
}

_selector(null) := catalog.namespace_selector

_selector(written) := written if {
	configuration.is_selector(written)
	not selector.error(written)
}

_configured := input._audit.cluster.injector.linkerd

_settings := _configured.settings

# The pod's and then the Namespace's, if the webhook is called.
_wishes := found if {
	found := [setting |
		some setting in array.concat(
			[own | own := asked.annotation(catalog.keys.inject)],
			[inherited | inherited := asked.namespace_annotation(catalog.keys.inject)],
		)
		setting.value != ""
	]
	found != []
	asked.admitted
	selector.matches(_settings.namespaces, asked.namespace.labels)
	not _is_skipped
}

_is_skipped if asked.on_host_network

_is_skipped if {
	some key in catalog.skipped_labels
	asked.labels[key]
}

_is_skipped if {
	some name in catalog.skipped_containers
	name in after_kruise.names
}

_trigger := _wishes[0]

_is_enabled if _trigger.value in {"enabled", "ingress"}

_annotated := [[entry, asked.inherited(entry.annotation)] | some entry in catalog.sizes]

_native_wishes := [asked.inherited(key) | some key in catalog.keys.native]

undecided := [] if {
	_trigger.value == "disabled"
} else := asked.undecided(_wishes) if {
	not _is_enabled
} else := asked.undecided(array.flatten([
	_wishes,
	asked.host_network,
	[labels | labels := asked.namespace.unknown.labels],
	[setting | some [_, setting] in _annotated],
	_native_wishes,
]))

_misspelt := [setting |
	some setting in _wishes
	not setting.value in {"enabled", "ingress", "disabled"}
	not setting in asked.undecided([setting])
]

_injects if {
	undecided == []
	_is_enabled
	_misspelt == []
}

ignored contains {"at": setting.at, "why": why, "help": `Write "enabled", "ingress" or "disabled".`} if {
	some setting in _misspelt
	why := $"{asked.shown(setting)}, so Linkerd injects nothing"
}

ignored contains {"at": setting.at, "why": why, "help": "Write a quantity such as 250m or 128Mi."} if {
	_injects
	some [_, setting] in _annotated
	not sizes.text_amount(setting.value)
	why := $"{asked.shown(setting)}, which is no quantity, so Linkerd keeps its configured value"
}

_valid := [[entry, setting] | some [entry, setting] in _annotated; sizes.text_amount(setting.value)]

_size := sizes.of(array.concat(
	[sizes.value(entry, setting) | some [entry, setting] in _valid],
	[value | some value in _settings.values; not [value.kind, value.name] in replaced],
)) if {
	replaced := {[entry.kind, entry.name] | some [entry, _] in _valid}
}

default _is_sure := false

_is_sure if sizes.all_annotated(_valid)

_source := configuration.source(catalog, _configured, _trigger, _is_sure)

_is_native := native if {
	native := asked.boolean(_native_wishes[0])
} else := _settings.native

_init_name := "linkerd-network-validator" if {
	_settings.cni
} else := "linkerd-init"

# [[name, position]]
_layout := [[_init_name, sizes.first_init], ["linkerd-proxy", sizes.first_native]] if {
	_is_native
} else := [[_init_name, sizes.last_init], ["linkerd-proxy", sizes.ordinary]]

added := array.concat([sizes.injected(name, position, _size, _source) | some [name, position] in _layout], _debug) if {
	_injects
}

# No annotation sizes it.
_debug := [sizes.injected("linkerd-debug", sizes.ordinary, sizes.of([]), source) |
	setting := asked.annotation(catalog.keys.debug)
	asked.boolean(setting)
	source := object.union(object.remove(_source, ["sizes", "advice", "at"]), {"at": setting.at})
]
