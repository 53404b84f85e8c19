# METADATA
# description: What comes of a change to `input` that the API server refuses. Its deployer may have a way round.
package audit.core.update.outcome

import data.audit.core.update.deployer
import data.audit.core.update.refusals
import data.audit.lib.change

# The deployment fails.
fails if {
	_is_refused
	not recreated_by
}

# The marker for which the object is deleted and created again.
recreated_by := "Argo CD's Force=true" if {
	_is_refused
	some copy in _copies
	deployer.argocd(copy, "Force=true")
} else := "Flux's force: enabled" if {
	_is_refused
	some copy in _copies
	deployer.flux(copy, "force", "enabled")

	# Flux recreates what is invalid, and not what is forbidden.
	some refusal in refusals.found
	not refusal.forbidden
}

_copies := [change.before, input]

_is_refused if {
	count(refusals.found) > 0
	not _created_anew
	not _not_updated
}

_created_anew if deployer.is_hook(input)

_created_anew if update.provenance(input).varies

# It is gone by the time of the next change.
_created_anew if {
	input._audit.type == "batch/Job"
	is_number(change.before.spec.ttlSecondsAfterFinished)
}

_not_updated if {
	some copy in _copies
	deployer.leaves_alone(copy)
}

_not_updated if deployer.flux(input, "ssa", "ifnotpresent")
