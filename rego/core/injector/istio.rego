# METADATA
# description: Istio's proxy, as a link of the chain in audit.core.injector.chain.
# custom:
#   needs: [istio]
package audit.core.injector.istio

import data.audit.catalog.injector.istio as catalog
import data.audit.core.injector.asked
import data.audit.core.injector.configuration
import data.audit.core.injector.sizes
import data.audit.core.pod.container
import data.audit.core.pod.own
import data.audit.core.pod.workload
import data.audit.core.quota.gap

_keys := catalog.keys

_index := input._audit.cluster.injector.istio

# The label that gets the webhook called, by the selectors of the chart's MutatingWebhookConfiguration.
_deciding := asked.namespace_label(_keys.injection) if {
	asked.namespace.labels[_keys.injection]
} else := asked.namespace.unknown.labels if {
	asked.namespace.unknown.labels
} else := asked.namespace_label(_keys.revision) if {
	asked.namespace.labels[_keys.revision]
} else := asked.label(_keys.revision) if {
	asked.labels[_keys.revision]
} else := asked.label(_keys.inject) if {
	asked.labels[_keys.inject]
} else := {"key": "", "value": "", "at": at, "holder": configured.label} if {
	configured := _configured_as("default")
	configured.settings.by_default
	at := object.get(configured, "at", workload.at(["spec"]))
}

# It stands even while its value is not known.
_trigger := _deciding if {
	asked.admitted
	not asked.labels[_keys.inject] == "false"
	not asked.annotations[_keys.status]
	not asked.on_host_network
	not input._audit.namespace in catalog.ignored_namespaces
}

_revision := _trigger.value if {
	_trigger.key == _keys.revision
	_trigger.value != ""
} else := "default" if {
	_trigger.value == {_keys.injection: "enabled", _keys.inject: "true"}[_trigger.key]
} else := "default" if {
	_trigger.key in {"", _keys.revision}
}

_configured_as(name) := object.get(_index.revisions, object.get(_index.tags, name, name), _index.unconfigured)

_configured := _configured_as(_revision)

_settings := _configured.settings

# [[entry of the catalog's sizes, setting]]
_annotated := [[entry, asked.annotation(entry.annotation)] | _is_particular; some entry in catalog.sizes]

_is_particular if strings.any_prefix_match(object.keys(asked.labels) | object.keys(asked.annotations), catalog.prefixes)

_wish := asked.label(_keys.inject) if {
	asked.labels[_keys.inject]
} else := asked.annotation(_keys.inject) if {
	asked.annotations[_keys.inject] != ""
}

undecided := [] if {
	_wish.value == "false"
} else := asked.undecided([_trigger]) if {
	not _revision
} else := asked.undecided(array.concat([_trigger], asked.host_network)) if {
	not _is_particular
} else := asked.undecided(array.flatten([
	[_trigger],
	asked.host_network,
	[_wish | _wish != _trigger],
	[setting | some [_, setting] in _annotated],
	[asked.annotation(_keys[name]) | some name in ["templates", "native", "interception"]],
]))

# https://github.com/istio/istio/blob/1.30.3/pkg/kube/inject/inject.go#L201
_injects if {
	undecided == []
	_settings.policy in {"enabled", "disabled"}
	_is_wanted
}

_is_wanted if {
	_wish.value == "true"
} else := false if {
	_wish.value == "false"
} else := false if {
	some each in _settings.never
	selector.matches(each, asked.labels)
} else if {
	some each in _settings.always
	selector.matches(each, asked.labels)
} else := _settings.policy == "enabled"

denials contains {"at": setting.at, "by": catalog.title, "why": $"{asked.shown(setting)}, which is no quantity"} if {
	some [_, setting] in _annotated
	not sizes.text_amount(setting.value)

	# After the loop, which finds nothing in most workloads.
	# regal ignore:non-loop-expression
	_injects
}

_named_templates := asked.annotation(_keys.templates) if _is_particular

_templates := [trim_space(name) | some name in split(_named_templates.value, ",")] if {
	_named_templates
} else := _settings.default_templates

_is_stock(template) if {
	template in {"sidecar", "gateway"}
	not template in _settings.own_templates
}

gaps contains gap.new("mesh-injection", workload.item, at, message) if {
	_injects
	some template in _templates
	not _is_stock(template)
	at := array.concat([_named_templates | _named_templates], [_trigger])[0].at
	message := $"{input._audit.label} is counted without what Istio's template {json.marshal(template)} adds"
}

_size := {"given": _settings.resources, "places": {}} if {
	_annotated == []
} else := sizes.of([sizes.value(entry, setting) | some [entry, setting] in _annotated])

_source := configuration.source(catalog, _configured, _trigger, false) if {
	_annotated == []
} else := object.union(source, {"trigger": configuration.holder(_trigger)}) if {
	source := configuration.source(catalog, {}, _annotated[0][1], true)
}

# The template takes any other word than "false" for true.
_is_native := native if {
	_is_particular
	wish := asked.annotation(_keys.native)
	wish.value != ""
	native := wish.value != "false"
} else := _settings.native

# [[name, position]]
# https://github.com/istio/istio/blob/1.30.3/pkg/kube/inject/webhook.go#L785
_layout := [_proxy] if {
	asked.annotations[_keys.interception] == "NONE"
} else := [["istio-validation", sizes.first_init], _proxy] if {
	_settings.cni
} else := [["istio-init", sizes.first_init], _proxy] if {
	_is_native
} else := [["istio-init", sizes.last_init], _proxy]

_proxy := ["istio-proxy", sizes.first_native] if {
	_is_native
} else := ["istio-proxy", sizes.ordinary]

added := [_container(name, position) | some [name, position] in _layout] if {
	_injects
	"sidecar" in _templates
	_is_stock("sidecar")
}

_container(name, position) := _overridden(override, position) if {
	override := [c | some c in own.containers; c.name == name][0]
} else := sizes.injected(name, position, _size, _source)

# The pod's container of the same name has its defaults by now, and each of its values replaces the injected one.
_overridden(override, position) := _less_unknown(merged, override) if {
	at := workload.at(["spec", override.list, override.index])
	values := {kind: override[kind] | some kind in ["requests", "limits"]}
	places := {kind: {name: _override_at(override, kind, name) | some name, _ in values[kind]} | some kind, _ in values}
	size := {"given": object.union(_size.given, values), "places": _replacing(_size.places, places)}
	source := object.union(object.remove(_source, ["at"]), {"at": at, "written": at, "overrides": override})
	merged := sizes.injected(override.name, position, size, source)
}

_replacing(places, others) := {kind: object.union(object.remove(object.get(places, kind, {}), by_name), by_name) |
	some kind, by_name in others
}

_override_at(c, kind, name) := workload.at(["spec", c.list, c.index, "resources", written[0], name]) if {
	written := [each | some each in [kind, "limits"]; own.written(c)[each][name]]
	written != []
} else := workload.at(["spec", c.list, c.index])

_less_unknown(c, override) := container.without_unknown(c, c.given, unknown.requests, unknown.limits) if {
	unknown := override.unknown
} else := c

# A pod that lacks what a template adds is not marked, so that its rendering is incomplete too.
marks[_keys.status] := "{}" if gaps == set()

# {"at", "limits"}: the limits that the values give the proxy, and that it lacks because of an annotation.
dropped := {"at": _annotated[0][1].at, "limits": limits} if {
	_annotated != []
	some proxy in added
	proxy.name == "istio-proxy"
	limits := {name: amount |
		some name, amount in _settings.resources.limits
		not proxy.limits[name]
		not proxy.unknown.limits[name]
		not container.default_unknown("limits", name)
	}
	limits != {}
}

ignored contains {"at": workload.at(["spec", c.list, c.index, "image"]), "why": why, "help": help} if {
	some c in own.containers
	c.name == "istio-proxy"
	workload.spec[c.list][c.index].image == "auto"

	# After the loop, which finds nothing in most workloads.
	# regal ignore:non-loop-expression
	_is_passed_over
	why := `Istio does not inject it, so nothing replaces the image "auto"`
	help := `Label the pod sidecar.istio.io/inject: "true", and see that its Namespace does not switch injection off.`
}

_is_passed_over if {
	asked.admitted
	asked.namespace.id
	not asked.annotations[_keys.status]
	not _injects
	not undecided[0]
}
