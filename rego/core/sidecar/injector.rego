# METADATA
# description: OpenKruise as a link of the chain of injectors. audit.core.pod.injectors says what each rule means.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.injector

import data.audit.core.pod.workload
import data.audit.core.quota.gap
import data.audit.core.sidecar.injection

containers := injection.containers

denied if injection.failed

gaps contains gap.reported("sidecar-not-sized", workload.item, workload.at([]), message) if {
	injection.failed
	message := $"{input._audit.label} is counted without its sidecars, which cannot be sized"
}

gaps contains gap.new("pending-value", workload.item, workload.at(["spec", c.list, c.index]), message) if {
	some [c, sidecar] in injection.unnamed
	contains(c.name, "<pending: ")
	cause := $`sidecar "{sidecar.declared}" picks targets by a pending name`
	message := $"{input._audit.label} is counted without its sidecars: {cause}"
}

placeholders contains {"at": workload.at(["spec", c.list, c.index, "name"]), "message": message} if {
	some [c, _] in injection.unnamed
	contains(c.name, "${")
	message := $`{input._audit.label}: a sidecar picks its targets by name, and "{c.name}" is a placeholder`
}

volumes := [volume | some c in injection.sidecars; some volume in c.sidecar.volumes]

own_fields := {
	"podInjectPolicy", "resourcePolicy", "resourcesPolicy", "shareVolumeDevicePolicy", "shareVolumePolicy",
	"transferEnv", "upgradeStrategy",
}

unresolved := input._audit.cluster.sidecar.unresolved

configurations := [sidecar_set.item | some sidecar_set in input._audit.cluster.sidecar.sets]
