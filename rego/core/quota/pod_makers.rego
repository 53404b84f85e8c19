# METADATA
# description: The objects from which a controller makes pods that no manifest shows, by the namespace that gets them.
package audit.core.quota.pod_makers

import data.audit.core.reservation.releases

# Those of the kinds that the catalog lists.
listed := pairs.group([[item.namespace, item] | some item in _listed; item.applied; item.namespace != ""])

_listed contains item if {
	some type in data.audit.catalog.quota.pod_makers.make_pods
	some item in shape.all(type)
}

_listed contains item if {
	some item in shape.all("gateway.networking.k8s.io/Gateway")
	item.spec.gatewayClassName in data.audit.catalog.quota.pod_makers.gateway_classes
}

_makers contains {"namespace": _named(item, ["spec", "targetNamespace"], item.namespace), "item": item} if {
	some item in shape.all("helm.toolkit.fluxcd.io/HelmRelease")
	not item.tried
	not releases.ids[item.id]
}

# An Application that was tried has its own gap, if any. One without a chart points at manifests, which can be
# audited themselves.
_makers contains {"namespace": _named(item, ["spec", "destination", "namespace"], "default"), "item": item} if {
	some item in shape.all("argoproj.io/Application")
	not item.tried
	some source in array.concat([object.get(item.spec, "source", {})], object.get(item.spec, "sources", []))
	source.chart
}

_makers contains {"namespace": item.namespace, "item": item} if {
	some type in inventory.types()
	startswith(type, "kro.run/")
	not type in ({"kro.run/Graph", "kro.run/ResourceGraphDefinition"} | kro_kinds)
	some item in shape.all(type)
	item.namespace != ""
}

_named(item, path, otherwise) := name if {
	name := object.get(item, path, "")
	is_string(name)
	name != ""
} else := otherwise

by_namespace := pairs.group([[maker.namespace, maker.item] | some maker in _makers; maker.item.applied])

# The kinds that the kro definitions among the inputs define.
kro_kinds contains $`{object.get(schema, "group", "kro.run")}/{schema.kind}` if {
	some item in shape.all("kro.run/ResourceGraphDefinition")
	schema := item.spec.schema
}
