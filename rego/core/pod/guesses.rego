# METADATA
# description: >-
#   The containers of the workload's pod whose size is only assumed. They count, but never cause an error: for a rule
#   that `rests_on_sizes`, the engine asks again with input._audit.certain, which leaves them out.
# custom:
#   needs: [guessing]
package audit.core.pod.guesses

import data.audit.core.pod.injectors
import data.audit.core.pod.own
import data.audit.core.pod.workload

# {"what", "why", "at", "cure"}. The cure is a sentence that says what to add to the inputs.
found contains c.sidecar.guess if some c in injectors.sidecars

found contains {
	"what": $`the containers that the operator gives a {split(input._audit.label, "/")[0]}`,
	"why": $`the size of {concat(", ", names)} depends on what is not among the inputs`,
	"at": {"object": input._audit.id, "path": ["spec"]},
	"cure": workload.item.spec.assumedHelp,
} if {
	_of_operator != []
	names := [json.marshal(name) | some name in _of_operator]
}

containers := array.concat(_of_operator, [c.name | some c in injectors.sidecars; c.sidecar.guess])

_of_operator := [c.name | workload.item.spec.assumed; some c in own.containers; c.name in workload.item.spec.assumed]
