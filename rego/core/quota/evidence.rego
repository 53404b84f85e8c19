# METADATA
# description: The namespace's objects that seem to make pods, although their kind is not one whose pods are counted.
package audit.core.quota.evidence

import data.audit.core.quota.gap
import data.audit.core.quota.owners
import data.audit.core.view

_kinds := data.audit.catalog.quota.pod_makers

# [{"item", "gap"}], with the strongest evidence of each object.
found := array.flatten([
	[_unmodelled(item, _containers[id]) | some id, item in _items; _containers[id]],
	[_signed(item, _signs[id]) | some id, item in _items; not _containers[id]],
	[_listed(item) | some item in input._audit.cluster.quota.listed_makers[input.name]; not _items[item.id]],
])

_containers := {list.object: list.path | some list in kube.container_lists(input.name, owners.modelled)}

_signs := {sign.object: sign |
	some sign in kube.pod_signs(input.name)
	not sign.type in owners.modelled
	not _among(sign.type, _kinds.understood)
}

_items[id] := item if {
	some id in (object.keys(_containers) | object.keys(_signs))
	item := shape.read(id)
	not _among(item.type, _kinds.make_none)
	not item.type in _kinds.cluster_scoped
}

_among(type, types) if type in types

_among(type, types) if concat("/", [split(type, "/")[0], "*"]) in types

_unmodelled(item, path) := _entry("unmodelled-kind", item, path, message) if {
	message := $"{item.label} has containers, but how many pods its kind makes is not known"
}

_signed(item, sign) := _entry("pod-making-kind", item, sign.path, message) if {
	message := $"{item.label} {_sign_text(sign)}, but what its controller makes is not counted"
}

_sign_text(sign) := $"sets cpu or memory in {sign.field}" if sign.sign == "resources"

_sign_text(sign) := $"has a claim template in {sign.field}" if sign.sign == "claims"

_sign_text(sign) := "can be scaled, as its CustomResourceDefinition says" if sign.sign == "scale"

_listed(item) := _entry("pod-making-kind", item, ["spec", "gatewayClassName"], message) if {
	class := item.spec.gatewayClassName
	message := $`{item.label} is of the class "{class}", whose controller makes pods that are not counted`
} else := _entry("pod-making-kind", item, ["kind"], message) if {
	message := $"{item.label} is of a kind whose controller makes pods, which are not counted"
}

_entry(reason, item, path, message) := {
	"item": item,
	"gap": object.union(gap.new(reason, item, view.at(item, path), message), {"help": _help}),
}

_help := "Write a Reservation for its kind: with workloads to count its pods, or with exempt: true if it makes none."
