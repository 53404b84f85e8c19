# METADATA
# description: The custom resources of the namespace whose declared workloads are not counted, or not in full.
# custom:
#   needs: [audit.k8s.local/Part]
package audit.core.operator.instances

import data.audit.core.quota.gap

_found := operator.gaps(input.name)

gaps contains _gap(each) if some each in _found

placeholders := [each | some each in _found; each.reason == "unresolved-value"]

_gap(each) := gap.reported(each.reason, each, each.at, each.message) if {
	_has_finding(each)
} else := gap.new(each.reason, each, each.at, each.message)

_has_finding(each) if each.reason in {"invalid-declaration", "unresolved-value"}

# A snapshot gets no findings of its own.
_has_finding(each) if {
	each.reason == "evaluation-failed"
	not each.snapshot
}
