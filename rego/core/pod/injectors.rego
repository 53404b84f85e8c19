# METADATA
# description: >-
#   What admission webhooks add to the workload's pod. Nothing else outside audit.core.injector and audit.core.sidecar
#   knows one. An injected container has `given`, its sizes before any default, and `places`, where each of those was
#   written. Its `sidecar` names the `injector` and the place `at` which to report it, and may have the place where it
#   is `written` whole and the `guess` by which it is sized. audit.core.pod.selection has the rest.
package audit.core.pod.injectors

import data.audit.core.injector.chain
import data.audit.core.injector.opentelemetry
import data.audit.core.pod.own
import data.audit.core.pod.workload
import data.audit.core.sidecar.injector as openkruise
import data.audit.core.sidecar.working as openkruise_working
import data.audit.core.view

# The pod's containers after the last webhook. Undefined if nothing is injected, or if one denies the pod.
containers := chain.containers if {
	chain.denials == set()
	chain.containers != own.containers
} else := openkruise.containers if {
	not chain.containers
}

sidecars := [c | some c in containers; c.sidecar]

# How the amounts of an injected container come about, where expressions give them.
working(c) := [step |
	some sized in openkruise_working.listed
	sized.name == c.name
	sized.set == c.sidecar.set
	some step in sized.steps
]

# The pod's own containers that are still there.
kept := [c | some c in containers; not c.sidecar]

# The indexes of the pod's own containers that an injected one replaces.
replaced := {i | containers; some i, c in own.containers; not c in kept}

# A webhook does not let the pod through.
denied if openkruise.denied

denied if chain.denials != set()

# What an injector leaves unknown about this workload.
gaps contains gap if some gap in openkruise.gaps

gaps contains gap if some gap in chain.gaps

# [{"at", "message"}]: the placeholders in this workload that keep an injector from deciding.
placeholders contains placeholder if some placeholder in openkruise.placeholders

placeholders contains placeholder if {
	some placeholder in chain.placeholders
	placeholder.at.object == workload.source.id
}

# The volumes that come with the injected containers, each with the place `at` which it was written. Of several with one
# name the first is added, and none if the pod has that name already.
volumes := [alike[0] |
	containers
	some name, alike in pairs.group([[volume.name, volume] | some volume in openkruise.volumes])
	not name in _own_volumes
]

_own_volumes contains volume.name if some volume in workload.spec.volumes

_own_volumes contains claim.metadata.name if some claim in workload.item.spec.volumeClaimTemplates

# The annotations that keep the injectors from adding the same again.
marks := chain.marks if containers

# The fields that only an injector reads in the containers that it is given.
own_fields contains field if some field in openkruise.own_fields

# The fields of the injectors' own objects that are not known yet, and could change any pod.
unresolved contains problem if some problem in openkruise.unresolved

# The fields of their objects that cannot be read, and matter only to the pods that ask for those.
problems := [problem | some item in opentelemetry.configurations; some problem in view.located(item, item.problems)]

# Views of the injectors' own objects that the API server accepts.
configurations contains item if some item in openkruise.configurations

configurations contains item if some item in opentelemetry.configurations
