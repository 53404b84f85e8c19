# METADATA
# description: >-
#   The admission webhooks that add containers to the workload's pod, as a chain. Nothing else outside an injector's own
#   folder knows one. To add an injector, give it the rules of audit.core.sidecar.injector and list each of them here.
#   audit.core.pod.selection has the rest.
package audit.core.pod.injectors

import data.audit.core.pod.workload
import data.audit.core.sidecar.injector as openkruise

# One step for each injector that changes the pod, in the order in which admission calls them. A step is
# {"containers", "added"}, and starts from the containers of the step before it.
_steps := array.flatten([[step | step := openkruise.step]])

# The pod's containers after the last step. Undefined if nothing is injected.
containers := _steps[count(_steps) - 1].containers

# The injected containers. Each has `sidecar`, with the place `at` which it was written.
sidecars := [c | some step in _steps; some c in step.added]

# The pod's own containers that are still there.
kept := [c | some c in containers; not c.sidecar]

# The indexes of the pod's own containers that an injected one replaces.
replaced contains index if some index, _ in openkruise.replacements

# An injector refuses the pod, or makes it one that the API server refuses.
refused if openkruise.refused

# What an injector leaves unknown about this workload.
gaps contains gap if some gap in openkruise.gaps

# [{"at", "message"}]: the placeholders in this workload that keep an injector from deciding.
placeholders contains placeholder if some placeholder in openkruise.placeholders

# The volumes that come with the injected containers, each with the place `at` which it was written. Of several with one
# name the first is added, and none if the pod has that name already.
volumes := [alike[0] |
	some name, alike in pairs.group([[volume.name, volume] | some volume in openkruise.volumes])
	not name in _own_volumes
]

_own_volumes contains volume.name if some volume in workload.spec.volumes

_own_volumes contains claim.metadata.name if some claim in workload.item.spec.volumeClaimTemplates

# The fields that only an injector reads in the containers that it is given.
own_fields contains field if some field in openkruise.own_fields

# The fields of the injectors' own objects that are not known yet.
unresolved contains problem if some problem in openkruise.unresolved

# Views of the injectors' own objects that the API server accepts.
configurations contains item if some item in openkruise.configurations
