# METADATA
# description: Whether admission will see a pod of the workload, and how findings name that pod.
package audit.core.admission.subject

import data.audit.core.pod.fragment
import data.audit.core.pod.workload
import data.audit.core.quota.counts

# Of a part only the sizes are known, and a Pod with a phase was admitted already.
judged if {
	workload.spec
	not input._audit.snapshot
	not counts.is_part
	not workload.exported
	counts.judged
	not _is_unused_patch
}

# Neither its namespace nor the rest of its pod is known.
_is_unused_patch if {
	workload.item.may_be_patch
	fragment.partial
}

pods := input._audit.label if {
	input._audit.type == "Pod"
} else := $"the pods of {input._audit.label}"

# A field of the pod spec as it is written, of any type. The fields of rego/shapes are those on which a sum depends,
# and these are not among them.
written(field) := inventory.at(workload.at(["spec", field]))
