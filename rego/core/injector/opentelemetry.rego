# METADATA
# description: >-
#   The OpenTelemetry operator's collector and auto-instrumentation, as a link of the chain in
#   audit.core.injector.chain.
# custom:
#   needs: [opentelemetry]
package audit.core.injector.opentelemetry

import data.audit.catalog.injector.opentelemetry as catalog
import data.audit.core.injector.after_kruise
import data.audit.core.injector.asked
import data.audit.core.injector.configuration
import data.audit.core.injector.sizes
import data.audit.core.pod.container
import data.audit.core.pod.workload
import data.audit.core.quota.gap
import data.audit.core.view

# For the cluster's index: the views of each kind, by namespace.
index := {kind: pairs.group([[item.namespace, item] | some item in shape.all($"opentelemetry.io/{kind}")]) |
	some kind in ["OpenTelemetryCollector", "Instrumentation"]
}

_index := input._audit.cluster.injector.opentelemetry

# The objects that size injected containers.
configurations := [item |
	some kind, by_namespace in _index
	some items in by_namespace
	some item in items
	_is_candidate(kind, item)
]

_is_candidate("Instrumentation", _)

_is_candidate("OpenTelemetryCollector", item) if item.spec.mode == "sidecar"

_is_candidate("OpenTelemetryCollector", item) if item.problems[_].path == ["spec", "mode"]

# The annotation that counts, if it asks for anything.
# https://github.com/open-telemetry/opentelemetry-operator/blob/v0.158.0/pkg/sidecar/annotation.go
_wish(key) := setting if {
	setting := _stronger(key)
	not lower(setting.value) in {"", "false"}
	asked.admitted
}

_stronger(key) := inherited if {
	lower(asked.annotation(key).value) == "true"
	inherited := asked.namespace_annotation(key)
	not lower(inherited.value) in {"", "true", "false"}
} else := own if {
	own := asked.annotation(key)
	own.value != ""
} else := asked.namespace_annotation(key)

# The objects that an annotation selects. Those of a snapshot count only if no manifest does.
_selected(kind, setting) := [item | some item in found; item.snapshot == only_snapshots] if {
	lower(setting.value) == "true"
	found := [item | some item in _index[kind][input._audit.namespace]; _is_candidate(kind, item)]
	only_snapshots := [item | some item in found; not item.snapshot] == []
} else := _named(kind, namespace, name) if {
	[namespace, name] := split(setting.value, "/")
} else := _named(kind, input._audit.namespace, setting.value)

_named(kind, namespace, name) := [item | some item in _index[kind][namespace]; item.name == name]

_collector_wish := _wish(catalog.keys.collector) if not "otc-container" in after_kruise.names

# [[language, setting]]
_language_wishes := [[language, setting] |
	some language in catalog.languages
	setting := _wish(concat("", [catalog.keys.language_prefix, language.name]))
	not _is_instrumented
]

_is_instrumented if catalog.languages[_].containers[_] in after_kruise.names

undecided := asked.undecided(array.concat([_collector_wish | _collector_wish], [w | some [_, w] in _language_wishes]))

_collectors := _selected("OpenTelemetryCollector", _collector_wish) if undecided == []

_collector := _collectors[0] if {
	count(_collectors) == 1
	_is_candidate("OpenTelemetryCollector", _collectors[0])
}

gaps contains gap.new("missing-reference", workload.item, _collector_wish.at, message) if {
	_collectors == []
	message := concat("", [
		$"{input._audit.label} is counted without its collector: {asked.shown(_collector_wish)}, ",
		"and no such OpenTelemetryCollector is among the inputs",
	])
}

gaps contains object.union(gap.of_problem(problem), {"message": message}) if {
	some problem in view.located(_collector, _collector.problems)
	message := $"pods are counted without the sidecar of {_collector.label}: {view.complaint(problem)}"
}

ignored contains _ambiguous(_collector_wish, _collectors) if count(_collectors) > 1

ignored contains {"at": _collector_wish.at, "why": why, "help": "Name a collector whose spec.mode is sidecar."} if {
	count(_collectors) == 1
	not _collector
	why := $"{_collectors[0].label} is not in sidecar mode, so the operator injects no collector"
}

ignored contains each if some each in _obstacles

_ambiguous(setting, items) := {
	"at": setting.at,
	"why": $`{asked.shown(setting)} and could mean {concat(" or ", labels)}, so the operator injects neither`,
	"help": "Name one of them in the annotation.",
} if {
	labels := array.slice(sort([item.label | some item in items]), 0, 2)
}

# What keeps the operator from instrumenting the pod in any language.
_obstacles contains _ambiguous(setting, items) if {
	undecided == []
	some [_, setting] in _language_wishes
	items := _selected("Instrumentation", setting)
	count(items) > 1
}

# https://github.com/open-telemetry/opentelemetry-operator/blob/v0.158.0/internal/instrumentation/podmutator.go
_obstacles contains {"at": array.reverse(unnamed)[0].setting.at, "why": why, "help": help} if {
	undecided == []
	_language_wishes != []
	wishes := array.concat(_language_wishes, _sdk_wishes)
	count(wishes) > 1
	not _is_given(catalog.keys.container_names)
	unnamed := [{"language": language, "setting": setting} |
		some [language, setting] in wishes
		not _is_given(language.names_key)
	]
	why := concat("", [
		"it is to be instrumented in several languages but names no containers for ",
		concat(" or ", [each.language.name | some each in unnamed]),
		", so the operator instruments none",
	])
	help := $`Add {concat(" and ", [each.language.names_key | some each in unnamed])}.`
}

_sdk_wishes := [[catalog.sdk, setting] |
	setting := _wish(concat("", [catalog.keys.language_prefix, catalog.sdk.name]))
	not view.not_known_yet(setting.value)
]

_is_given(key) if _stronger(key).value != ""

added := array.concat(_of_collector, _of_languages) if undecided == []

default _of_collector := []

_of_collector := array.concat(
	[_from_collector(each.name, _position_of(each), ["spec", "initContainers", i], each.resources) |
		some i, each in _collector.spec.initContainers
	],
	[_from_collector("otc-container", sizes.last_native, ["spec"], _collector.spec.resources)],
) if {
	_collector.problems == []
}

_position_of(written) := sizes.last_native if {
	container.role("initContainers", written) == "sidecar"
} else := sizes.last_init

_from_collector(name, position, path, resources) := sizes.injected(name, position, size, source) if {
	field := array.concat(path, ["resources"])
	size := _size(_collector, field, resources, {})
	source := _source(_collector, field, _collector_wish)
}

# Requests and limits each take their default as a whole.
_size(item, field, written, defaults) := sizes.of([object.union({"kind": kind, "name": name, "amount": amount}, at) |
	some kind in ["requests", "limits"]
	some name, amount in object.get(written, kind, object.get(defaults, kind, {}))
	at := {"at": view.at(item, array.concat(field, [kind, name])) | written[kind]; not item.snapshot}
])

_source(item, field, trigger) := {
	"injector": "opentelemetry",
	"at": array.concat([view.at(item, field) | not item.snapshot], [trigger.at])[0],
	"configuration": item.label,
	"trigger": configuration.holder(trigger),
	"advice": $`It is sized by {concat(".", [$"{step}" | some step in field])} of {item.label}.`,
}

_of_languages := [c |
	_obstacles == set()
	some [language, setting] in _language_wishes
	some c in _of_language(language, setting, _selected("Instrumentation", setting))
]

_of_language(language, setting, [item]) := _containers(language, extensions, size, source) if {
	not _is_unreadable(item, language)
	size := _size(item, language.path, object.get(item, language.path, {}), _defaults(language))
	source := object.union(_source(item, language.path, setting), _behind_flag(language, setting))
	extensions := [$"{language.extension_prefix}{i}" | language.extension_prefix; some i, _ in item.spec.java.extensions]
} else := _assumed(language, setting, $"a setting of {item.label} is a placeholder or cannot be read")

_of_language(language, setting, []) := _assumed(language, setting, "its Instrumentation is not among the inputs")

# A problem in the section of another language does not matter to this one.
_is_unreadable(item, language) if {
	some problem in item.problems
	array.slice(problem.path, 0, 2) in {["spec"], array.slice(language.path, 0, 2)}
}

_assumed(language, setting, why) := _containers(language, [], size, source) if {
	size := _size({}, [], {}, _defaults(language))
	guess := configuration.guess(catalog, setting, why, catalog.cure)
	source := {"injector": "opentelemetry", "at": setting.at, "guess": guess}
}

_defaults(language) := {"requests": language.default_requests, "limits": catalog.default_limits}

_behind_flag(language, setting) := {"guess": configuration.guess(catalog, setting, why, cure) |
	flag := language.flag
	why := $"the operator instruments {language.name} only if it runs with {flag}"
	cure := $"Leave room for them if the operator runs with {flag}."
}

_containers(language, extensions, size, source) := [sizes.injected(name, _language_position(language), size, source) |
	some name in array.concat(language.containers, extensions)
]

_language_position(language) := sizes.ordinary if {
	language.ordinary
} else := sizes.last_init
