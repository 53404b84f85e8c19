# METADATA
# description: The workload's rows of the sidecars table.
# custom:
#   kinds: [workload]
#   needs: [injector]
package audit.phases.injected

import data.audit.core.pod.injectors

object_rows := {"sidecars": [{
	"workload": input._audit.label,
	"container": c.name,
	"injector": c.sidecar.injector,
	"sidecarSet": object.get(c.sidecar, "set", ""),
	"fromSnapshot": object.get(c.sidecar, "from_snapshot", false),
	"configuration": object.get(c.sidecar, "configuration", ""),
	"trigger": object.get(c.sidecar, "trigger", ""),
	"init": c.list == "initContainers",
	"assumed": object.get(c.sidecar, "guess", null) != null,
	"requests": c.requests,
	"limits": c.limits,
	"unknown": [$"{kind}.{name}" | some kind, names in c.unknown; some name in names],
	"working": injectors.working(c),
} |
	some c in injectors.sidecars
]}
