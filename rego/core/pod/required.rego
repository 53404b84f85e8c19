# METADATA
# description: >-
#   The images and access modes without which the API server refuses a workload. A patch that was meant to change a
#   size loses them easily.
# related_resources:
#   - https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go
package audit.core.pod.required

import data.audit.core.pod.fragment
import data.audit.core.pod.workload
import data.audit.core.view

# {"at", "subject", "text", "help"}
faults contains {"at": workload.at(["spec", list, i]), "subject": c.name, "text": text, "help": help} if {
	fragment.whole
	some list in ["initContainers", "containers"]
	some i, c in workload.spec[list]
	not _has_image(c)
	not _image_is_filled_in(list, i, c)
	text := $`container "{c.name}" {_image_fault(c)}`
	help := "Give it an image. If a patch was meant to change another container, give the patch that container's name."
}

faults contains {"at": at, "subject": "accessModes", "text": text, "help": help} if {
	fragment.whole
	some [what, path, claim] in _claim_templates
	complaint := _access_mode_fault(object.get(claim.spec, "accessModes", []))
	at := view.at(workload.item, array.concat(path, ["spec", "accessModes"]))
	text := $"{what} {complaint}"
	help := $`Set accessModes to one of {concat(", ", _access_modes)}. A patch replaces volumeClaimTemplates whole.`
}

_has_image(c) if {
	is_string(c.image)
	c.image != ""
}

_image_fault(c) := "has an image that is not a string" if {
	not type_name(object.get(c, "image", null)) in {"null", "string"}
} else := "has no image"

# Istio's webhook completes its own containers before a Pod is validated. It never sees a template.
_image_is_filled_in(_, _, c) if {
	input._audit.type == "Pod"
	c.name in {"istio-proxy", "istio-init", "istio-validation"}
}

# An OpenShift trigger names its container as containers[0] or as containers[?(@.name=="web")].
_image_is_filled_in(list, i, c) if {
	some reference in [$"{list}[{i}]", $`{list}[?(@.name=="{c.name}")]`]
	contains(_triggers, reference)
}

_image_is_filled_in(_, _, _) if view.not_known_yet(_triggers)

# The annotation is JSON. This has it without blanks, and with one kind of quote.
_triggers := regex.replace(regex.replace(text, `\\+"|\\u0022|'`, `"`), `\s`, "") if {
	text := object.get(inventory.by_id(input._audit.id), ["metadata", "annotations", "image.openshift.io/triggers"], null)
	is_string(text)
}

_claim_templates contains [what, ["spec", "volumeClaimTemplates", i], claim] if {
	workload.spec
	some i, claim in workload.item.spec.volumeClaimTemplates
	what := $`claim template "{object.get(claim, ["metadata", "name"], "")}"`
}

_claim_templates contains [$`the claim of volume "{volume.name}"`, path, template] if {
	some i, volume in workload.spec.volumes
	template := volume.ephemeral.volumeClaimTemplate

	# A StatefulSet is validated without the volumes that its claim templates replace.
	not volume.name in {claim.metadata.name | some claim in workload.item.spec.volumeClaimTemplates}
	path := array.concat(workload.path, ["spec", "volumes", i, "ephemeral", "volumeClaimTemplate"])
}

_access_modes := ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"]

_access_mode_fault(modes) := "has no accessModes" if {
	modes == []
} else := "has accessModes that are not a list" if {
	not is_array(modes)
	not _to_come(modes)
} else := $"has the unknown access mode {json.marshal(mode)}" if {
	mode := [written | some written in modes; not written in _access_modes; not _to_come(written)][0]
} else := "has ReadWriteOncePod beside another access mode" if {
	"ReadWriteOncePod" in modes
	some other in modes
	other in array.slice(_access_modes, 0, 3)
}

_to_come(value) if {
	is_string(value)
	view.not_known_yet(value)
}
