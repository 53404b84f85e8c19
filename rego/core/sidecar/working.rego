# METADATA
# description: How each amount that an expression gives comes about, for the sidecars table.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.working

import data.audit.core.sidecar.injection

# [{"set", "name", "steps"}] for the sidecars that a policy sizes, with one step for each expression.
listed := [{"set": sized.sidecar.set, "name": sized.sidecar.name, "steps": steps} |
	some sized in injection.sized
	sized.targets
	names := [target.name | some target in sized.targets]
	steps := [_step(evaluated, names, sized.sidecar.policy.mode) | some evaluated in sized.leaves]
]

# An expression that is skipped, or whose variable is not known yet, has no aggregate and no result.
_step(evaluated, containers, mode) := {
	"key": evaluated.leaf.key,
	"containers": containers,
	"mode": mode,
	"aggregate": object.get(evaluated, "amount", ""),
	"expression": evaluated.leaf.shown,
	"result": object.get(evaluated, ["result", "value"], ""),
	"unlimited": object.get(evaluated, "unlimited", ""),
}
