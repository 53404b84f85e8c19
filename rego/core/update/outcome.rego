# METADATA
# description: What comes of a change to `input` that the API server refuses. Its deployer may have a way round.
package audit.core.update.outcome

import data.audit.core.update.argocd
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
	not argocd.ignores_force(_copies, deployer.lineage(input))
	some copy in _copies
	deployer.argocd(copy, "Force=true")
} else := _forced_by_flux if {
	_is_refused

	# Flux recreates what is invalid, and not what is forbidden.
	some refusal in refusals.found
	not refusal.forbidden
}

_forced_by_flux := "Flux's force: enabled" if {
	some copy in _copies
	deployer.flux(copy, "force", "enabled")
} else := "Flux's force: enabled" if {
	some copy in _copies
	deployer.flux_operator(copy, "force", "enabled")
} else := $"the force of {owner.label}" if {
	not update.provenance(input).created
	owner := _forcing[0]
}

# A HelmRelease's upgrade.force replaces an object in place, which the API server refuses like any update.
_forcing := [owner |
	some item in [input, change.before]
	owner := deployer.lineage(item)[1]
	owner.type == deployer.kustomization
	owner.spec.force == true
]

_later := deployer.link_of(input)

_copies := [deployer.link_of(change.before), _later]

_is_refused if {
	count(refusals.found) > 0
	not _created_anew
	not _not_updated
}

_created_anew if deployer.is_hook(_later)

_created_anew if update.provenance(input).varies

# It is gone by the time of the next change.
_created_anew if {
	input._audit.type == "batch/Job"
	is_number(change.before.spec.ttlSecondsAfterFinished)
}

# A Kustomization's spec.ignore is no way round: Flux tries the whole object in a dry run before it applies those rules.
# https://github.com/fluxcd/pkg/blob/ssa/v0.76.1/ssa/manager_apply.go
_not_updated if {
	some copy in _copies
	deployer.leaves_alone(copy)
}

_not_updated if deployer.flux(_later, "ssa", "ifnotpresent")

_not_updated if {
	not update.provenance(input).created
	some item in [input, change.before]
	links := deployer.lineage(item)
	argocd.may_ignore(links[1], links[0])
}
