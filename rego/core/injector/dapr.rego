# METADATA
# description: Dapr's sidecar, as a link of the chain in audit.core.injector.chain.
# custom:
#   needs: [dapr]
package audit.core.injector.dapr

import data.audit.catalog.injector.dapr as catalog
import data.audit.core.injector.asked
import data.audit.core.injector.configuration
import data.audit.core.injector.sizes
import data.audit.core.pod.own

# The configuration, for the cluster's index.
index := configuration.chosen(
	[configuration.candidate(item, ["spec"], 0, {"native": _is_truthy(text)}) |
		some item in inventory.mentioning("apps/Deployment", catalog.deployment)
		item.metadata.name == catalog.deployment
		text := concat("", [value |
			some written in item.spec.template.spec.containers
			value := configuration.variables(written)[catalog.native_variable]
			value != null
		])
	],
	{"native": false},
)

_is_truthy(text) := lower(trim_space(text)) in catalog.truthy

_trigger := asked.annotation(catalog.keys.enabled) if {
	asked.annotations[catalog.keys.enabled]
	asked.admitted
	not "daprd" in {c.name | some c in own.containers}
}

_annotated := [[entry, setting] |
	some entry in catalog.sizes
	setting := asked.annotation(entry.annotation)
	setting.value != ""
]

_native_wish := asked.annotation(catalog.keys.native)

undecided := asked.undecided([_trigger]) if {
	not _is_truthy(_trigger.value)
} else := asked.undecided(array.flatten([
	[_trigger],
	[setting | some [_, setting] in _annotated],
	[_native_wish | _native_wish],
]))

_injects if {
	undecided == []
	_is_truthy(_trigger.value)
}

_unreadable := [setting | some [_, setting] in _annotated; not sizes.text_amount(setting.value)]

ignored contains {"at": setting.at, "why": why, "help": "Write a quantity such as 250m or 128Mi."} if {
	_injects
	some setting in _unreadable
	why := $"{asked.shown(setting)}, which is no quantity, so Dapr gives daprd no request or limit at all"
}

_position := sizes.last_native if {
	_is_native
} else := sizes.ordinary

_is_native := _is_truthy(_native_wish.value) if {
	_native_wish
} else := input._audit.cluster.injector.dapr.settings.native

added := [sizes.injected("daprd", _position, size, source)] if {
	_injects
	size := sizes.of([sizes.value(entry, setting) | _unreadable == []; some [entry, setting] in _annotated])
	source := configuration.source(catalog, {}, array.concat(_unreadable, [_trigger])[0], true)
}
