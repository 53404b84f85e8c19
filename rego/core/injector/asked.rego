# METADATA
# description: >-
#   What the workload's pod and its Namespace ask of the injectors. A setting is {"key", "value", "at"}.
# custom:
#   needs: [annotated]
package audit.core.injector.asked

import data.audit.core.pod.workload
import data.audit.core.view

namespace := input._audit.local.injector.namespace

# The webhooks are yet to see the pod.
admitted if {
	workload.spec
	not workload.exported
}

labels := workload.labels

annotations := object.get(workload.template.metadata, "annotations", {})

label(key) := {"key": key, "value": labels[key], "at": workload.at(["metadata", "labels", key])}

annotation(key) := {"key": key, "value": _text(annotations[key]), "at": workload.at(["metadata", "annotations", key])}

namespace_label(key) := _of_namespace("labels", key)

namespace_annotation(key) := _of_namespace("annotations", key)

_of_namespace(section, key) := {"key": key, "value": value, "at": view.at(namespace, ["metadata", section, key])} if {
	value := _text(namespace[section][key])
} else := namespace.unknown[section]

# The pod's annotation, or else the Namespace's.
inherited(key) := annotation(key) if {
	key in object.keys(annotations)
} else := namespace_annotation(key)

# A value that lacks its quotes has a finding of its own, and is read as it was meant.
_text(value) := value if {
	is_string(value)
} else := json.marshal(value)

# As Go's strconv.ParseBool reads it.
boolean(setting) if {
	setting.value in {"1", "t", "T", "true", "TRUE", "True"}
} else := false if {
	setting.value in {"0", "f", "F", "false", "FALSE", "False"}
}

on_host_network if workload.spec.hostNetwork == true

# That field as a list of settings, if it is text and so may be a placeholder.
host_network := [{"key": "hostNetwork", "value": value, "at": workload.at(["spec", "hostNetwork"])} |
	value := workload.spec.hostNetwork
	is_string(value)
]

# Of an injector's settings, those that are not known yet. If it has any, labels or annotations that are unknown as a
# whole are among them too, since they could overrule it.
undecided([]) := []

undecided(settings) := array.concat([each | some each in settings; view.not_known_yet(each.value)], _opaque) if {
	settings != []
}

_opaque := array.concat(
	[{"key": open.part, "value": open.problem.found, "at": open.problem.at} |
		workload.source.problems != []
		some open in workload.to_come
		open.part in {"labels", "annotations"}
	],
	[{"key": section, "value": key, "at": workload.at(["metadata", section])} |
		workload.item.created
		some section, entries in {"labels": labels, "annotations": annotations}
		some key, _ in entries
		contains(key, "<pending: ")
	],
)

# A setting as a message shows it.
shown(setting) := sprintf("%s is %q", [setting.key, substring(setting.value, 0, 60)])
