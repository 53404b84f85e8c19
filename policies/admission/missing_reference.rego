# METADATA
# title: A pod names a ServiceAccount or a class that does not exist
# description: >-
#   The workload applies, and the API server then refuses each of its pods. A ServiceAccount, PriorityClass or
#   RuntimeClass is known to be missing when a snapshot lists its kind, no manifest has it, and nothing that was left
#   unexpanded could create it. No PriorityClass but the two built-in ones can start with `system-`.
# custom:
#   level: error
#   help: Correct the name, or add the object. If the cluster has it by now, export the snapshot again.
#   needs: [referring]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: dns}
#     spec:
#       selector: {matchLabels: {app: dns}}
#       template:
#         metadata: {labels: {app: dns}}
#         spec:
#           priorityClassName: system-critical
#           containers: [{name: app, image: dns}]
package audit.rules.admission.missing_reference

import data.audit.core.admission.absences

target_findings contains object.union(absences.finding(reference, message), {"notes": [proof]}) if {
	some reference in absences.found
	proof := absences.proof(reference)
	message := concat("", [
		$`{reference.pods} will be refused: there is no {reference.kind} "{reference.name}"`,
		_where(reference), _elsewhere(reference), _hint(reference),
	])
}

_where(reference) := $` in namespace "{reference.namespace}"` if {
	reference.namespace != ""
} else := ""

_elsewhere(reference) := $`, only in "{concat(`", "`, array.slice(others, 0, _most_named))}"{_more(others)}` if {
	others := absences.elsewhere(reference)
} else := ""

_most_named := 5

_more(others) := $" and {count(others) - _most_named} more" if {
	count(others) > _most_named
} else := ""

_hint(reference) := $`; did you mean "{name}"?` if {
	name := absences.suggested(reference)
} else := ""
