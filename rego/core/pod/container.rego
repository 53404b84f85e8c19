# METADATA
# description: How the API server completes and validates the resources of one container.
package audit.core.pod.container

# A sidecar is an init container that keeps running.
role("containers", _) := "app"

role("initContainers", written) := "sidecar" if {
	written.restartPolicy == "Always"
} else := "init"

# A missing request takes the limit. Only then do the namespace's LimitRanges fill what is still missing.
requests(resources) := object.union_n([input._audit.local.quota.defaults.requests, resources.limits, resources.requests])

limits(resources) := object.union(input._audit.local.quota.defaults.limits, resources.limits)

ordinary := {"cpu", "memory", "ephemeral-storage"}

# What validation refuses: [{"kind", "name", "text"}], where the text follows the container's name.
faults(c) := array.concat(
	[_request(name, text) |
		some name in amounts.above(c.requests, c.limits)
		name in ordinary
		text := $"requests {c.requests[name]} of {name}, above its limit of {c.limits[name]}"
	],
	[_special_fault(c, name) | some name in (object.keys(c.requests) - ordinary)],
)

_request(name, text) := {"kind": "requests", "name": name, "text": text}

known(name) if name in ordinary

known(name) if startswith(name, "hugepages-")

known(name) if contains(name, "/")

# Extended resources and huge pages cannot be overcommitted.
_special_fault(c, name) := _request(name, $`asks for "{name}", which is no resource (an extended one is written domain/name)`) if {
	not known(name)
} else := _request(name, $"requests {name} without a limit, which must be set and equal for this resource") if {
	not c.limits[name]
} else := _request(name, $"requests {c.requests[name]} of {name} with a limit of {c.limits[name]}, but they must be equal") if {
	quantity.compare(c.requests[name], c.limits[name]) != 0
} else := _request(name, $"requests {c.requests[name]} of {name}, which must be a whole number") if {
	contains(name, "/")
	not quantity.is_whole(c.requests[name])
} else := _request(name, $"requests {name} with neither cpu nor memory, which huge pages require") if {
	startswith(name, "hugepages-")
	object.keys(c.requests) & {"cpu", "memory"} == set()
}
