# METADATA
# title: The API server will refuse this update
# description: >-
#   The change edits a field that is fixed once the object exists, or breaks a transition rule of a custom kind. The
#   manifest is valid, and applying it over the earlier one fails. Only a run with `--base` can see this.
# custom:
#   level: error
#   help: Undo the change or rename the object. Or delete the object from the cluster first, and waive this.
#   needs: [--base]
#   example: |
#     # at the base
#     apiVersion: rbac.authorization.k8s.io/v1
#     kind: RoleBinding
#     metadata: {name: team}
#     roleRef: {kind: ClusterRole, name: view}
#     ---
#     # after the change
#     apiVersion: rbac.authorization.k8s.io/v1
#     kind: RoleBinding
#     metadata: {name: team}
#     roleRef: {kind: ClusterRole, name: edit}
package audit.rules.update.refused

import data.audit.core.update.outcome
import data.audit.core.update.refusals

object_findings contains {"at": refusals.at, "message": message, "notes": refusals.notes, "help": _help} if {
	outcome.fails
	message := $"the API server will refuse to update {input._audit.label}: {refusals.reasons[0]}"
}

_help := concat(" ", object.get(_remedies, input._audit.type, []))

_remedies := {
	"apps/StatefulSet": [
		"Undo the change. Or grow the claims themselves if that is the aim,",
		"run `kubectl delete --cascade=orphan` on the StatefulSet before this is applied, and waive this.",
	],
	"batch/Job": [
		"Rename the Job, or make it a Helm or Argo CD hook, which is created anew each time.",
		"Or delete it from the cluster first, and waive this.",
	],
	"PersistentVolumeClaim": ["Undo the change. To get another kind of volume, add a new claim and copy the data to it."],
}
