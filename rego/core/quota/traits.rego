# METADATA
# description: What a quota's scopes can ask about the workload's pod.
package audit.core.quota.traits

import data.audit.core.pod.container
import data.audit.core.pod.effective
import data.audit.core.pod.own
import data.audit.core.pod.workload

default of_pod := {}

of_pod := {"scopes": _scopes, "priority_class": _priority_class} if input._audit.local.quota.scopes != set()

# Unlike workload.spec, this is there for a finished Pod too, which a scoped quota still counts.
_spec := object.get(workload.source, workload.path, {}).spec

_priority_class := _spec.priorityClassName if {
	_spec.priorityClassName != ""
} else := input._audit.cluster.quota.default_priority_class

_scopes contains "Terminating" if _spec.activeDeadlineSeconds

_scopes contains "NotTerminating" if not _spec.activeDeadlineSeconds

_scopes contains "NotBestEffort" if _asks_for_compute

# A LimitRange that may or may not be created leaves a bare pod in neither scope.
_scopes contains "BestEffort" if {
	not _asks_for_compute
	not input._audit.local.quota.defaults.undecided
}

_scopes contains "CrossNamespacePodAffinity" if {
	some affinity in _spec.affinity
	some terms in affinity
	some entry in terms
	_crosses_namespaces(object.get(entry, "podAffinityTerm", entry))
}

_crosses_namespaces(term) if term.namespaceSelector

_crosses_namespaces(term) if term.namespaces[0]

_asks_for_compute if {
	some resources in _qos_resources
	some kind in ["requests", "limits"]
	some name in ["cpu", "memory"]
	quantity.compare(resources[kind][name], 0) > 0
}

_asks_for_compute if {
	not input._audit.local.quota.defaults.undecided
	some name in ["cpu", "memory"]
	container.default_unknown("requests", name)
}

_asks_for_compute if effective.unknown & {"cpu", "memory"} != set()

# Even an empty `resources: {}` on the pod hides those of its containers, and makes it BestEffort.
_qos_resources := [own.pod_level, _spec.resources] if {
	_spec.resources
} else := effective.containers if {
	effective.containers
} else := [c.resources | some list in ["initContainers", "containers"]; some c in _spec[list]]
