# METADATA
# description: The Vault agent, as a link of the chain in audit.core.injector.chain.
# custom:
#   needs: [vault]
package audit.core.injector.vault

import data.audit.catalog.injector.vault as catalog
import data.audit.core.injector.asked
import data.audit.core.injector.configuration
import data.audit.core.injector.sizes
import data.audit.core.view

_keys := catalog.keys

# The configuration, for the cluster's index. Its settings are the amounts by annotation.
index := configuration.chosen(
	[configuration.candidate(item, ["spec", "template", "spec", "containers", i, "env"], 0, _read(variables)) |
		some item in inventory.mentioning("apps/Deployment", catalog.variable_prefix)
		some i, written in item.spec.template.spec.containers
		variables := configuration.variables(written)
		strings.any_prefix_match({name | some name, _ in variables; is_string(name)}, catalog.variable_prefix)
	],
	_read({}),
)

_read(variables) := {annotation: sizes.text_amount(text) | some annotation, text in written} if {
	written := {entry.annotation: _written(entry, variables) | some entry in catalog.sizes}
	every text in written {
		sizes.text_amount(text)
	}
} else := null

_written(entry, variables) := variables[entry.variable] if {
	variables[entry.variable] != ""
} else := entry["default"]

_configured := input._audit.cluster.injector.vault

_trigger := setting if {
	setting := asked.annotation(_keys.inject)
	setting.value != ""
	asked.admitted
}

_is_enabled if {
	asked.boolean(_trigger)
	not asked.annotations[_keys.status] == "injected"
}

_annotated := [[entry, asked.annotation(entry.annotation)] | some entry in catalog.sizes]

_switches := [asked.annotation(_keys[name]) | some name in ["pre_populate", "pre_populate_only", "init_first"]]

undecided := asked.undecided(array.flatten([[_trigger], [setting | some [_, setting] in _annotated], _switches])) if {
	_is_enabled
} else := [_trigger | view.not_known_yet(_trigger.value)] if {
	_trigger
}

_injects if {
	undecided == []
	_is_enabled
}

# The webhook answers with a denial, so its failurePolicy does not help.
denials contains _denial(setting, $"{asked.shown(setting)}, which is neither true nor false") if {
	undecided == []
	some setting in array.concat([_trigger], [each | _is_enabled; some each in _switches])
	not _is_boolean(setting)
}

denials contains _denial(setting, $"{asked.shown(setting)}, which is no quantity") if {
	_injects
	some [_, setting] in _annotated
	setting.value != ""
	not sizes.text_amount(setting.value)
}

denials contains _denial(_trigger, $`it injects nothing in namespace "{input._audit.namespace}"`) if {
	_injects
	input._audit.namespace in catalog.refused_namespaces
}

_denial(setting, why) := {"at": setting.at, "by": catalog.title, "why": why}

_is_boolean(setting) if is_boolean(_boolean(setting))

# Its parseutil.ParseBool takes the empty string for false.
# https://github.com/hashicorp/vault-k8s/blob/v1.7.6/agent-inject/agent/annotations.go
_boolean(setting) := false if {
	setting.value == ""
} else := asked.boolean(setting)

# An annotation that is empty unsets its value.
_size := sizes.of(array.concat(
	[sizes.value(entry, setting) | some [entry, setting] in _annotated],
	[{"kind": entry.kind, "name": entry.name, "amount": _configured.settings[entry.annotation]} |
		some entry in catalog.sizes
		not asked.annotation(entry.annotation)
	],
))

default _is_sure := false

_is_sure if sizes.all_annotated(_annotated)

_source := object.union(_unpatched, {"guess": configuration.guess(catalog, _trigger, why, cure)}) if {
	patches := [key | some key in _keys.patches; contains(asked.annotation(key).value, "/resources")]
	patches != []
	why := $"{patches[0]} patches their resources, and is not applied"
	cure := "Size the agent with its annotations for requests and limits instead of a JSON patch."
} else := _unpatched

_unpatched := configuration.source(catalog, _configured, _trigger, _is_sure)

_is_set(name) := _boolean(asked.annotation(_keys[name]))

_init_position := sizes.first_init if {
	_is_set("init_first")
} else := sizes.last_init

_skips_init if _is_set("pre_populate") == false

added := array.concat(
	[sizes.injected("vault-agent-init", _init_position, _size, _source) | not _skips_init],
	[sizes.injected("vault-agent", sizes.ordinary, _size, _source) | not _is_set("pre_populate_only")],
) if {
	_injects
}

marks := {_keys.status: "injected"}
