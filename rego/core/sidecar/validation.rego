# METADATA
# description: What OpenKruise refuses when a SidecarSet is applied. A refusal is {"code", "at", "text"}.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.validation

import data.audit.core.place
import data.audit.core.pod.container
import data.audit.core.view

_refusal(code, at, text) := {"code": code, "at": at, "text": text}

# A SidecarSet with a field that cannot be read is not looked at further: its view has blanks in their place.
refusals(item) := unreadable if {
	item.problems != []
	unreadable := {_refusal(_code_of(p), view.at(item, p.path), view.complaint(p)) |
		some p in item.problems
		view.refused(p)
	}
} else := union({
	{_refusal("sidecarset", view.at(item, path), text) | some [path, text] in _set_faults(item)},
	union({_entry_refusals(item, entry) | some entry in entries(item)}),
})

_code_of(problem) := "policy" if {
	"resourcesPolicy" in problem.path
} else := "sidecarset"

# The containers of both lists, each with its place.
entries(item) := [object.union(c, {"list": list, "index": i, "at": view.at(item, ["spec", list, i])}) |
	some list in ["initContainers", "containers"]
	some i, c in item.spec[list]
]

canary_base(item) := item.metadata.annotations["apps.kruise.io/sidecarset-base"] if {
	item.metadata.annotations["apps.kruise.io/sidecarset-canary"] == "true"
}

# In v1alpha1, spec.namespace discards the namespaceSelector unread.
fixed_namespace(item) := item.spec.namespace if {
	endswith(item.apiVersion, "/v1alpha1")
	item.spec.namespace != ""
}

_rolls(item) if not item.spec.updateStrategy.type == "NotUpdate"

_set_faults(item) := array.flatten([
	[[["metadata", "name"], "its name must be up to 63 letters, digits and hyphens"] |
		_misnamed(`^[a-zA-Z0-9-]{1,63}$`, item.name)
	],
	[[["spec"], "it has no selector"] | not item.spec.selector],
	[[["spec", "selector"], _selector_fault("selector", s)] | s := item.spec.selector],
	[[["spec", "namespaceSelector"], _selector_fault("namespaceSelector", s)] |
		s := item.spec.namespaceSelector
		not fixed_namespace(item)
	],
	[[["spec"], "it has no container and no init container"] | entries(item) == []],
	[[array.concat(alike[1].path, ["name"]), sprintf("container %q is declared twice", [name])] |
		some name, alike in pairs.group([[c.name, c.at] | some c in entries(item)])
		count(alike) > 1
	],
	[[["metadata", "annotations"], _canary_fault(item, base)] | base := canary_base(item)],
])

# A name with a value to come in it cannot be judged yet.
_misnamed(pattern, name) if {
	not regex.match(pattern, name)
	not regex.match(`\$\{|<pending: `, name)
}

_selector_fault(field, s) := $"its {field} is empty, which OpenKruise does not accept" if {
	object.get(s, "matchLabels", {}) == {}
	object.get(s, "matchExpressions", []) == []
} else := $"its {field} is malformed: {why}" if {
	why := selector.error(s)
}

_canary_fault(item, base) := "a canary cannot be its own base" if {
	base == item.name
} else := $`its base "{base}" is a canary too` if {
	canary_base(shape.get(item.type, "", base))
} else := "a canary needs updateStrategy.type: NotUpdate" if {
	_rolls(item)
}

_entry_refusals(item, c) := union({
	{_refusal("sidecarset", place.below(c.at, path), $`container "{c.name}" {text}`) |
		some [path, text] in _container_faults(item, c)
	},
	{_refusal("policy", place.below(c.at, array.concat(["resourcesPolicy"], path)), text) |
		[path, fault] := _policy_fault(c, c.resourcesPolicy)
		text := $`the resourcesPolicy of container "{c.name}" {fault}`
	},
	{_refusal("expression", leaf.at, text) |
		some leaf in leaves(c)
		why := kruise.trial(leaf.expr, leaf.name).error
		verb := {true: "overflows and fails", false: "fails"}[leaf.overflows]
		text := $`"{leaf.shown}" {verb} its trial run, with {leaf.name} as the number 1: {why}`
	},
})

_container_faults(item, c) := array.flatten([
	[[["restartPolicy"], _needs_not_update] |
		container.role(c.list, c) == "sidecar"
		_rolls(item)
	],
	[[["podInjectPolicy"], $`has the podInjectPolicy "{policy}"; use BeforeAppContainer or AfterAppContainer`] |
		c.list == "containers"
		policy := c.podInjectPolicy
		not policy in {"", "BeforeAppContainer", "AfterAppContainer"}
	],
	[[["shareVolumePolicy", "type"], $`has the shareVolumePolicy "{policy}"; use enabled or disabled`] |
		c.list == "containers"
		policy := c.shareVolumePolicy.type
		not policy in {"", "enabled", "disabled"}
	],
	[[["name"], "has a name that is not a DNS label"] | _misnamed(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`, c.name)],
	[[["image"], "has no image"] | c.image == ""],
	[[[field, i], sprintf("mounts %q, which is not in spec.volumes", [mount.name])] |
		some field in ["volumeMounts", "volumeDevices"]
		some i, mount in c[field]
		not mount.name in {volume.name | some volume in item.spec.volumes}
	],
	[[["resources", fault.kind, fault.name], fault.text] |
		some fault in container.faults(container.undefaulted(c.resources))
	],
])

_policy_fault(c, policy) := [[], "is on a plain init container; it needs restartPolicy: Always"] if {
	container.role(c.list, c) == "init"
} else := [[], "stands beside resources; a container takes one or the other"] if {
	object.union(c.resources.requests, c.resources.limits) != {}
} else := [["targetContainersMode"], "needs targetContainersMode: sum or max"] if {
	not object.get(policy, "targetContainersMode", "") in {"sum", "max"}
} else := [["resourcesExpr"], "needs resourcesExpr with limits or requests"] if {
	object.get(policy, "resourcesExpr", {}) == {}
} else := [["targetContainersNameRegex"], $`has "{pattern}", which is not a regular expression`] if {
	pattern := policy.targetContainersNameRegex
	not regex.is_valid(pattern)
}

# The expressions of a container's policy. An empty one sets nothing.
leaves(c) := [{
	"kind": kind,
	"name": name,
	"key": concat(".", [kind, name]),
	"expr": expr,
	"shown": _shown(expr),
	"variable": _variable(expr),
	"overflows": object.get(kruise.trial(expr, name), "overflow", false),
	"at": place.below(c.at, ["resourcesPolicy", "resourcesExpr", kind, name]),
} |
	some kind, by_name in c.resourcesPolicy.resourcesExpr
	some name, expr in by_name
	expr != ""
]

# A message must get to its point even when the expression is long.
_shown(expr) := expr if {
	count(expr) <= 120
} else := concat("", [substring(expr, 0, 117), "..."])

# On a pod one variable is bound, chosen by a case-sensitive search: CPU/2 works, and MEMORY/4 does not.
_variable(expr) := "memory" if {
	regex.match(`\bmemory\b`, expr)
} else := "cpu"

_needs_not_update := "is a native sidecar, which needs updateStrategy.type: NotUpdate (the default is RollingUpdate)"
