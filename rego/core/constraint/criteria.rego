# METADATA
# description: What kind of cluster each snapshot is of, and whether a recipe is meant for it.
package audit.core.constraint.criteria

import data.audit.catalog.constraint.criteria as catalog
import data.audit.core.constraint.documents

# In the order in which a difference is reported.
keys := ["service", "accelerator", "os", "intent", "platform", "nodes"]

# By snapshot: the criteria that are known. What the user states overrides what the snapshot shows.
known := {cluster.id: object.union(detected(cluster.id), stated) | some cluster in documents.snapshots}

stated := {key: canonical(key, value) | some key, value in constraint.criteria(); is_specific(key, value)}

detected(id) := {key: value | some key in catalog.detectable; value := detect(key, id)}

detect("service", id) := service if {
	service := agreed(id, "service", "K8s.node.provider")
	service != "generic"
}

detect("os", id) := agreed(id, "os", "OS.release.ID")

detect("accelerator", id) := accelerator(gpu_model(id))

# The value on which the GPU nodes agree. One page of a list of Nodes will do: the recipes then apply and say that the
# list is partial, where an unknown criterion would skip them.
agreed(id, key, path) := value if {
	values := {canonical(key, reading.value) | some reading in snapshot.read(id, path, "gpu").readings}
	count(values) == 1
	some value in values
	value != ""
}

canonical(key, value) := object.get(catalog.aliases, [key, name], name) if {
	name := _without_instance(key, lower(trim_space(value)))
}

# Older snapshots give a node's whole provider ID where the service belongs.
_without_instance("service", text) := regex.replace(text, `^(linode|oci)(://|d1\.).*`, "$1")

_without_instance(key, text) := text if key != "service"

# Several products in one cluster leave the accelerator unknown; the model of the one node that was measured does not
# settle it.
gpu_model(id) := labelled[0] if {
	labelled := snapshot.label_values(id, "nvidia.com/gpu.product", "gpu")
	count(labelled) == 1
} else := models[0] if {
	snapshot.label_values(id, "nvidia.com/gpu.product", "gpu") == []
	models := [reading.value |
		some path in ["GPU.hardware.model", "GPU.smi.gpu.model"]
		some reading in snapshot.read(id, path, "gpu").readings
		reading.value != ""
	]
}

# Whole words only: a GB200 is no b200.
accelerator(model) := [name |
	some name in catalog.accelerators
	contains(words(model), words(name))
][0]

words(text) := sprintf(" %s ", [regex.replace(lower(text), `[\s-]+`, " ")])

is_specific(key, value) if {
	not lower(trim_space(value)) in {"", "any"}
	[key, value] != ["nodes", "0"]
}

# By document: the criteria that it asks for.
wanted := {document.id: asked |
	some document in documents.listed
	asked := {key: canonical(key, value) | some key, value in document.criteria; is_specific(key, value)}
}

# The criteria by which an overlay is not for a snapshot.
differences(overlay, id) := [key |
	some key in keys
	want := wanted[overlay.id][key]
	differs(key, want, known[id])
]

differs(key, want, cluster) if cluster[key] != want

# Unknown matches no specific value. But no snapshot tells intent, platform or nodes, so unless the user states them
# every overlay that could be chosen is checked.
differs(key, _, cluster) if {
	key in catalog.detectable
	not cluster[key]
}

# A resolved recipe is skipped only for a cluster that is certainly another service's. A wrong OS must fail it.
is_for_other_service(result, id) if {
	want := wanted[result.id].service
	want in catalog.exclusive_services
	known[id].service != want
}
