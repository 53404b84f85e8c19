# METADATA
# title: This change deletes stored data
# description: >-
#   A deployer that prunes deletes what is removed or renamed, and one that forces deletes what it cannot update. That
#   loses data if it is a claim, a Namespace with claims, a CRD with instances, or a StatefulSet that takes its claims
#   with it. So may a move from one Flux object or Argo CD Application to another, if the first prunes before the second
#   has applied. Only a run with `--base` can see this.
# custom:
#   level: warning
#   help: >-
#     To keep the data, first merge a change that stops the object being pruned: kustomize.toolkit.fluxcd.io/prune:
#     disabled, Argo CD's Prune=false,Delete=false, or Helm's helm.sh/resource-policy: keep. Or back it up, and waive
#     this.
#   needs: [--base]
#   example: |
#     # at the base
#     apiVersion: v1
#     kind: PersistentVolumeClaim
#     metadata: {name: data}
#     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
#     ---
#     # after the change
#     apiVersion: v1
#     kind: PersistentVolumeClaim
#     metadata: {name: files}
#     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
package audit.rules.update.deletes_data

import data.audit.core.place
import data.audit.core.update.deployer
import data.audit.core.update.loss
import data.audit.core.update.outcome
import data.audit.core.update.pruning
import data.audit.core.update.refusals
import data.audit.core.update.removals
import data.audit.lib.change

object_findings contains {"at": refusals.at, "message": message, "notes": refusals.notes, "help": help} if {
	outcome.recreated_by
	not removals.namespace_of(input) in removals.namespaces
	lost := loss.of(change.before)
	deletion := $"{outcome.recreated_by} deletes it with {lost}"
	message := $"{input._audit.label} cannot be updated, so {deletion}: {refusals.reasons[0]}"
	help := "Undo the change. Or back up the data, and waive this."
}

target_findings contains object.union(placed, {"message": message, "subject": item._audit.label, "notes": notes}) if {
	some removal in removals.found
	item := removal.item
	placed := _placed(item)
	message := $"{item._audit.label} is removed, and pruning deletes it with {removal.lost}"
	notes := array.concat(object.get(placed, "notes", []), _taken_along(deployer.lineage(item)))
}

target_findings contains {"at": at, "message": message, "subject": subject, "help": _move_help(move.from)} if {
	some move in removals.at_risk
	at := _name_of(_edited_by(move))
	subject := $"{move.item._audit.label} moved"
	moves := $"{move.moved.label} moves from {move.from.label} to {move.moved.moved_to.label}"
	deletion := $"that deletes {move.item._audit.label} with {move.lost}"
	message := $"{moves}; if the first prunes before the second has applied, {deletion}"
}

# The object's own file may not have changed at all.
_taken_along(links) := [$"{links[i].label} is removed, and deleting it deletes what it deploys" |
	some i in array.slice(pruning.causes(links), 0, 1)
	i > 0
	not links[i].later
]

# A renamed owner is shown at its new name, which is a line of the change.
_edited_by(move) := owner if {
	not move.from.later
	to := move.moved.moved_to
	owner := inventory.get(to.type, to.namespace, to.name)
	not update.earlier(owner)
} else := move.item

_move_help(from) := concat(" ", [
	"First merge a change that stops the earlier owner deleting it: argocd.argoproj.io/sync-options:",
	"Prune=false,Delete=false on the object. Then move it.",
]) if {
	from.type in {deployer.application, deployer.application_set}
} else := concat(" ", [
	"First merge a change that stops the earlier owner pruning it: prune: false on a Kustomization, or on the object",
	"kustomize.toolkit.fluxcd.io/prune: disabled or helm.sh/resource-policy: keep. Then move it.",
])

# A rename is shown at the new name, which is a line of the change.
_placed(item) := {"at": _name_of(successor), "related": [related], "notes": [note]} if {
	count(removals.added(item)) == 1
	successor := removals.added(item)[0]
	related := {"location": _name_of(item), "message": "as it was at the base"}
	note := $"{successor._audit.label} is another object, and starts empty"
} else := {"at": _name_of(item)}

_name_of(item) := place.of(item, ["metadata", "name"])
