# METADATA
# description: What the API server's validation refuses in the workload's own pod, after defaults.
package audit.core.pod.validity

import data.audit.core.pod.container
import data.audit.core.pod.effective
import data.audit.core.pod.injectors
import data.audit.core.pod.own
import data.audit.core.pod.refusals
import data.audit.core.pod.required
import data.audit.core.pod.strategy
import data.audit.core.pod.workload

# The pod gets as far as the LimitRange and quota checks.
valid if {
	own.containers
	faults == []
	workload_faults == set()
	not _is_denied
	not refusals.refused
}

# In the second result a SidecarSet may be without the container that it is sized from. That hides nothing.
_is_denied if {
	injectors.denied
	not input._audit.certain
}

# {"at", "subject", "text", "help"}: what gets the workload itself refused, before it has any pod.
workload_faults := required.faults | strategy.faults

# [{"at", "subject", "text", "related"}]
faults := _template_faults if {
	_container_faults == []
	_pod_faults == []
} else := array.concat(_container_faults, _pod_faults)

default _template_faults := []

# The API server validates the template of a built-in kind as it is written, so a default cannot mend it.
_template_faults := [{"at": at, "subject": subject, "text": text, "related": []} |
	some [name, path, resources] in _with_special_resources
	some fault in container.faults(container.undefaulted(resources))
	at := workload.at(array.concat(path, ["resources", fault.kind, fault.name]))
	subject := $"{name} {fault.name}"
	text := $"{name} {fault.text}; a template is validated before any default is filled in"
] if {
	_has_defaults
	workload.left_out == []
	regex.match(`^(apps/|batch/|ReplicationController$)`, input._audit.type)
}

_has_defaults if input._audit.local.quota.limit_ranges != []

_has_defaults if own.given_pod_level

_with_special_resources contains [$`container "{c.name}"`, ["spec", c.list, c.index], own.written(c)] if {
	some c in own.containers
	some name, _ in c.requests
	not name in container.ordinary
}

_with_special_resources contains ["the pod", ["spec"], own.given_pod_level]

_container_faults := [_explained(c, fault) |
	some i, c in own.containers
	some fault in container.faults(c)
	not _mended(i, fault)
	not _may_be_mended(c, fault)
]

# An amount that is not known yet may be the one that seems to be missing.
_may_be_mended(c, fault) if fault.name in c.unknown.limits

_may_be_mended(c, fault) if {
	startswith(fault.name, "hugepages-")
	c.unknown.requests & {"cpu", "memory"} != set()
}

# A container that a sidecar replaces is gone before the fault that a default gave it is seen.
_mended(i, fault) if {
	i in injectors.replaced
	not fault in container.faults(container.undefaulted(own.written(own.containers[i])))
}

# The manifest shows no limit at all when a LimitRange supplies it, so the message has to say where it is from.
_explained(c, fault) := {
	"at": effective.quantity_at(c, fault.kind, fault.name),
	"subject": $"{c.name} {fault.name}",
	"text": $`container "{c.name}" {fault.text} (the default limit is from {source.label})`,
	"related": [{"location": source.at, "message": "the default limit"}],
} if {
	not own.written(c).limits[fault.name]
	source := input._audit.local.quota.defaults.sources.limits[fault.name]
} else := {
	"at": effective.quantity_at(c, fault.kind, fault.name),
	"subject": $"{c.name} {fault.name}",
	"text": $`container "{c.name}" {fault.text}`,
	"related": [],
}

unknown_names contains name if {
	some c in own.containers
	some name, _ in c.requests
	not container.known(name)
}

default _pod_faults := []

_pod_faults := [{"at": workload.at(array.concat(["spec"], path)), "subject": "", "text": text, "related": []} |
	some [path, text] in _pod_level
] if {
	own.pod_level != own.none
}

_pod_level contains [["resources", kind, name], $"pod-level resources take cpu, memory and huge pages, not {name}"] if {
	some kind in ["requests", "limits"]
	some name, _ in workload.spec.resources[kind]
	not _at_pod_level(name)
}

_pod_level contains [["resources", fault.kind, fault.name], $"the pod {fault.text}"] if {
	some fault in container.faults(effective.pod_level)
	_at_pod_level(fault.name)
}

_pod_level contains [["resources", "requests", name], text] if {
	asked := kube.pod_resources(own.containers, own.none, {}).requests
	some name in amounts.above(asked, own.pod_level.requests)
	text := $"the pod-level request of {own.pod_level.requests[name]} {name} is below the {asked[name]} of its containers"
}

_pod_level contains [[c.list, c.index, "resources", "limits", name], text] if {
	some c in own.containers
	c.role == "app"
	some name in amounts.above(c.limits, own.pod_level.limits)
	text := $`container "{c.name}" has a {name} limit of {c.limits[name]}, above the pod's {own.pod_level.limits[name]}`
}

_at_pod_level(name) if regex.match(`^(cpu$|memory$|hugepages-)`, name)
