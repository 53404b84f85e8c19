# METADATA
# description: How injection makes the workload's pod one that the API server's validation refuses.
# custom:
#   needs: [injector]
package audit.core.pod.refusals

import data.audit.core.pod.container
import data.audit.core.pod.injectors
import data.audit.core.pod.own

# What rests on an assumed size is not sure, and must not hide what LimitRanges and quotas refuse in any case.
refused if {
	some c in array.concat([each | some [each, _] in above_limit], duplicates)
	not c.sidecar.guess
}

refused if {
	above_pod_level != []
	[c | some c in injectors.sidecars; c.sidecar.guess] == []
}

# [[sidecar, resource name]]
above_limit := [[c, name] |
	some c in injectors.sidecars
	some name in amounts.above(c.requests, c.limits)
	not _is_written_so(c, name)
]

# Then the template is invalid by itself.
_is_written_so(c, name) if {
	written := container.undefaulted(own.written(c.sidecar.overrides))
	name in amounts.above(written.requests, written.limits)
}

# The sidecars whose name another container of the pod has too. Of two sidecars, the later in the pod.
duplicates := [c |
	count({each.name | some each in injectors.containers}) < count(injectors.containers)
	some i, c in injectors.sidecars
	c.name in {other.name | some other in array.concat(injectors.kept, array.slice(injectors.sidecars, 0, i))}
]

# [{"kind", "name", "amount", "what"}]: the pod-level resources that only the sidecars break.
above_pod_level := array.concat(
	[{"kind": "requests", "name": name, "amount": asked[name], "what": "its containers request"} |
		own.pod_level != own.none
		injectors.containers
		asked := kube.pod_resources(injectors.containers, own.none, {}).requests
		before := kube.pod_resources(own.containers, own.none, {}).requests
		some name in amounts.above(asked, own.pod_level.requests)
		not name in amounts.above(before, own.pod_level.requests)
	],
	[{"kind": "limits", "name": name, "amount": c.limits[name], "what": sprintf("%q has a limit of", [c.name])} |
		own.pod_level != own.none
		some c in injectors.sidecars
		c.role == "app"
		some name in amounts.above(c.limits, own.pod_level.limits)
	],
)
