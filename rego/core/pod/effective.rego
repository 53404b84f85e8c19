# METADATA
# description: The pod that the cluster will create. It is worked out once, and every rule and table reads it.
package audit.core.pod.effective

import data.audit.core.place
import data.audit.core.pod.injectors
import data.audit.core.pod.own
import data.audit.core.pod.workload

containers := injectors.containers if {
	injectors.containers
} else := own.containers

# A Pod read back from a cluster has its overhead filled in already.
overhead := workload.spec.overhead if {
	workload.spec.overhead != {}
} else := runtime_class.overhead.podFixed if {
	runtime_class
} else := {}

runtime_class := input._audit.cluster.quota.runtime_classes[workload.spec.runtimeClassName]

# The requests and limits of the whole pod.
resources := _summed if {
	workload.left_out == []
} else := object.union(object.remove(_summed, ["limits"]), {"limits": limits}) if {
	# The containers' limits may add up to more than the pod's own.
	limits := object.remove(_summed.limits, own.pod_level_unknown.limits)
}

_summed := kube.pod_resources(containers, pod_level, overhead)

pod_level := pod_level_with(containers)

# The pod-level resources of the pod, if admission leaves it with these containers.
pod_level_with(admitted) := own.known_pod_level(_late_defaults(own.pod_level, admitted)) if {
	own.pod_level != own.none
	own.late_defaults
} else := own.pod_level

# A missing request is what the containers request, or else the limit. A missing limit is set only if every container
# has one, except for huge pages.
# https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/api/pod/util.go#L2253
_late_defaults(given, admitted) := {"requests": requests, "limits": object.union(bounded, limits)} if {
	summed := kube.pod_resources(admitted, own.none, {})
	pages := {name: amount | some name, amount in summed.limits; startswith(name, "hugepages-"); not given.requests[name]}
	limits := object.union(pages, given.limits)
	requests := object.union_n([limits, object.filter(summed.requests, ["cpu", "memory"]), given.requests])
	bounded := {name: _larger(request, summed.limits[name]) |
		some name, request in requests
		every c in admitted {
			c.limits[name]
		}
	}
}

_larger(a, b) := a if {
	quantity.compare(a, b) > 0
} else := b

# The resources of which some request or limit in the pod is not known yet.
unknown := {name |
	some part in array.concat(containers, [{"unknown": own.pod_level_unknown} | workload.left_out != []])
	some names in part.unknown
	some name in names
}

# Where a container was written: in the workload or its injector's object. Otherwise, what sizes or asks for it.
at(c) := c.sidecar.at if {
	c.sidecar
} else := workload.at(["spec", c.list, c.index])

# Where it has, or would get, one of its fields.
field_at(c, field) := c.sidecar.at if {
	c.sidecar
	not c.sidecar.written
} else := place.below(at(c), [field])

# Where one of its quantities comes from; the container, if that is a LimitRange.
quantity_at(c, kind, name) := _quantity_at(c, kind, name) if {
	_quantity_at(c, kind, name)
} else := _quantity_at(c, "limits", name) if {
	_quantity_at(c, "limits", name)
} else := at(c)

_quantity_at(c, kind, name) := c.places[kind][name]

_quantity_at(c, kind, name) := workload.at(["spec", c.list, c.index, "resources", kind, name]) if {
	not c.sidecar
	own.written(c)[kind][name]
}
