# METADATA
# description: How the API server completes and validates the resources of one container.
package audit.core.pod.container

# A sidecar is an init container that keeps running.
role("containers", _) := "app"

role("initContainers", written) := "sidecar" if {
	written.restartPolicy == "Always"
} else := "init"

# A missing request takes the limit. Only then do the namespace's LimitRanges fill what is still missing.
requests(resources) := object.union_n([
	input._audit.local.quota.defaults.requests,
	resources.limits,
	resources.requests,
])

limits(resources) := object.union(input._audit.local.quota.defaults.limits, resources.limits)

# A LimitRange will fill in this request or limit, but its value is a placeholder for now.
default_unknown(kind, name) if name in input._audit.local.quota.defaults.unknown[kind]

# The container without the amounts that are not known yet, which it lists under `unknown`. No default takes their
# place, and a request that would come from such a limit is not known either.
without_unknown(c, written, unknown_requests, unknown_limits) := object.union(object.remove(c, _sizes), {
	"requests": object.remove(c.requests, lacking),
	"limits": object.remove(c.limits, unknown_limits),
	"unknown": {"requests": lacking, "limits": unknown_limits},
}) if {
	lacking := unknown_requests | (unknown_limits - object.keys(written.requests))
}

_sizes := ["requests", "limits"]

ordinary := {"cpu", "memory", "ephemeral-storage"}

# What validation refuses: [{"kind", "name", "text"}], where the text follows the container's name.
faults(c) := array.concat(
	[_request(name, text) |
		some name in amounts.above(c.requests, c.limits)
		overcommittable(name)
		text := $"requests {c.requests[name]} of {name}, above its limit of {c.limits[name]}"
	],
	[_special_fault(c, name) | some name in (object.keys(c.requests) - ordinary)],
)

_request(name, text) := {"kind": "requests", "name": name, "text": text}

known(name) if name in ordinary

known(name) if {
	regex.match(`^hugepages-|/`, name)
	qualified(name)
	not startswith(name, "requests.")
}

# A name with an optional domain, as label keys have.
qualified(name) if {
	regex.match(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$`, name)
	not regex.match(`(\.[-.]|-\.).*/`, name)
}

# Kubernetes' own domain holds no extended resources.
reserved(name) if contains(name, "kubernetes.io/")

# A quota counts the requests for this resource.
charged(name) if not reserved(name)

charged(name) if names_device_class(name)

# From 1.36 a container can ask for a device by its class, or by the extended resource that the class names.
# https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/quota/v1/evaluator/core/pods.go
devices_are_resources if snapshot.kubernetes_minor() >= 36

device_class_prefix := "deviceclass.resource.kubernetes.io/"

names_device_class(name) if {
	startswith(name, device_class_prefix)
	devices_are_resources
}

overcommittable(name) if name in ordinary

overcommittable(name) if reserved(name)

_special_fault(c, name) := _request(name, text) if {
	not known(name)
	text := $`asks for "{name}", which is no resource (an extended one is written domain/name)`
} else := _exact_fault(c, name) if {
	not reserved(name)
}

# Extended resources and huge pages cannot be overcommitted.
_exact_fault(c, name) := _request(name, text) if {
	not c.limits[name]
	text := $"requests {name} without a limit, which must be set and equal for this resource"
} else := _request(name, text) if {
	quantity.compare(c.requests[name], c.limits[name]) != 0
	text := $"requests {c.requests[name]} of {name} with a limit of {c.limits[name]}, but they must be equal"
} else := _request(name, $"requests {c.requests[name]} of {name}, which must be a whole number") if {
	contains(name, "/")
	not quantity.is_whole(c.requests[name])
} else := _request(name, $"requests {name} with neither cpu nor memory, which huge pages require") if {
	startswith(name, "hugepages-")
	object.keys(c.requests) & {"cpu", "memory"} == set()
} else := _request(name, $"requests {c.requests[name]} of {name}, which is not a whole number of pages") if {
	startswith(name, "hugepages-")
	not _whole_pages(c.requests[name], trim_prefix(name, "hugepages-"))
}

_whole_pages(amount, page) if {
	size := quantity.parse(page).value
	quantity.compare(size, 0) > 0
	quantity.is_whole(size)
	pages := quantity.ratio(amount, size)
	pages == round(pages)
}

# The resources as validation sees them in a workload's template, which no LimitRange has touched.
undefaulted(resources) := {"requests": object.union(resources.limits, resources.requests), "limits": resources.limits}
