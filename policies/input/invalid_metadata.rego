# METADATA
# title: A name, namespace, label or annotation is refused
# description: >-
#   YAML reads an unquoted 1.10, no or on as a number or a boolean. Names, namespaces, labels and annotations must be
#   strings, in a pod template too, so the object is refused. So is one of a known kind that has no name, and one whose
#   namespace is no DNS label. The name of a StatefulSet, CronJob or Job must also fit in a label of its pods.
# custom:
#   level: error
#   help: Put the value in quotes.
#   kinds: [apps/StatefulSet, batch/CronJob, batch/Job]
#   example: |
#     apiVersion: v1
#     kind: ConfigMap
#     metadata:
#       name: settings
#       labels: {version: 1.10}
package audit.rules.input.invalid_metadata

import data.audit.core.pod.workload
import data.audit.core.view

object_findings contains {"at": ["metadata", "name"], "message": message, "help": help} if {
	name := workload.item.name
	limit := _limits[input._audit.type]
	count(name) > limit.length
	not view.not_known_yet(name)
	not inventory.by_id(input._audit.id).spec.manualSelector == true
	message := $"the name of {input._audit.label} has {count(name)} characters, so {limit.outcome}"
	help := $"Shorten it to {limit.length} characters."
}

# https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/batch/validation/validation.go#L719
# https://github.com/kubernetes/kubernetes/issues/64023
_limits := {
	"apps/StatefulSet": {"length": 52, "outcome": "its pods will be refused for their controller-revision-hash label"},
	"batch/CronJob": {"length": 52, "outcome": "it will be refused: the names of its Jobs add 11 more"},
	"batch/Job": {"length": 63, "outcome": "it will be refused: the name is also a label of its pods"},
}
