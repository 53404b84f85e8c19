# METADATA
# description: How injection makes the workload's pod one that the API server's validation refuses.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.refusals

import data.audit.core.pod.own
import data.audit.core.sidecar.injection

refused if injection.failed

refused if above_limit != []

refused if duplicates != []

refused if above_pod_level != []

# [[sidecar, resource name]]
above_limit := [[c, name] | some c in injection.sidecars; some name in amounts.above(c.requests, c.limits)]

# The sidecars whose name another container of the pod has too. Of two sidecars, the later.
duplicates := [c |
	count({each.name | some each in injection.containers}) < count(injection.containers)
	some i, c in injection.sidecars
	c.name in {other.name | some other in array.concat(injection.kept, array.slice(injection.sidecars, 0, i))}
]

# [{"kind", "name", "amount", "what"}]: the pod-level resources that only the sidecars break.
above_pod_level := array.concat(
	[{"kind": "requests", "name": name, "amount": asked[name], "what": "its containers request"} |
		own.pod_level != own.none
		asked := kube.pod_resources(injection.containers, own.none, {}).requests
		before := kube.pod_resources(own.containers, own.none, {}).requests
		some name in amounts.above(asked, own.pod_level.requests)
		not name in amounts.above(before, own.pod_level.requests)
	],
	[{"kind": "limits", "name": name, "amount": c.limits[name], "what": sprintf("%q has a limit of", [c.name])} |
		own.pod_level != own.none
		some c in injection.sidecars
		c.role == "app"
		some name in amounts.above(c.limits, own.pod_level.limits)
	],
)
