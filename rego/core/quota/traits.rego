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
	not own.lacks_assumed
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

_qos_resources := array.concat([_spec.resources], [sizes | sizes := effective.pod_level]) if {
	_pod_level_decides_qos
} else := effective.containers if {
	effective.containers
} else := [c.resources | some list in ["initContainers", "containers"]; some c in _spec[list]]

# From 1.34 to 1.36 even an empty `resources: {}` on the pod hides those of its containers, and makes it BestEffort.
# https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/apis/core/v1/helper/qos/qos.go
_pod_level_decides_qos if {
	_spec.resources
	snapshot.kubernetes_minor() in {34, 35, 36}
}

_pod_level_decides_qos if {
	_spec.resources != own.none
	snapshot.kubernetes_minor() >= 37
}
