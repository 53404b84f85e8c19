# METADATA
# description: Which documents and constraints apply to which snapshot.
package audit.core.constraint.scope

import data.audit.core.constraint.chains
import data.audit.core.constraint.criteria
import data.audit.core.constraint.documents
import data.audit.core.constraint.limits

applies(document, _) if document.kind in {"Constraints", "Chart"}

applies(document, id) if {
	document.kind == "RecipeResult"
	not criteria.is_for_other_service(document, id)
}

applies(document, _) if [document.kind, document.name] == ["RecipeMetadata", "base"]

# A mixin, or an overlay without criteria, applies only through an overlay that brings it in.
applies(document, id) if {
	document.kind == "RecipeMetadata"
	document.criteria
	criteria.differences(document, id) == []
}

# By snapshot: the ids of the documents that apply in their own right.
chosen := {cluster.id: ids |
	not limits.exceeded
	some cluster in documents.snapshots
	ids := {document.id | some document in documents.listed; applies(document, cluster.id)}
}

chosen_anywhere := union({ids | some ids in chosen})

brought := {id: brings(id) | some id in chosen_anywhere}

brings(id) := chains.brings(id) if {
	chains.chain[id]
} else := {entry.id | some entry in documents.by_id[id].constraints}

# By snapshot: the ids of its constraints. One that several overlays bring is checked once.
constraints := {cluster: union({brought[id] | some id in ids}) | some cluster, ids in chosen}

# The ids of the constraints that apply to some snapshot.
checked := union({ids | some ids in brought})

# By chosen document: its id, and those of the ancestors and mixins that it brings in.
_with_inherited := {id: union({{id}, _inherited(id)}) | some id in chosen_anywhere}

_inherited(overlay) := {id | some ids in [chains.chain[overlay].members, chains.mixins(overlay)]; some id in ids}

# By snapshot: the ids of the documents that apply, in their own right or brought in.
applied := {cluster: union({_with_inherited[id] | some id in ids}) | some cluster, ids in chosen}

# The ids of the documents that apply to some snapshot.
used := union({ids | some ids in _with_inherited})

# The ids of the documents that apply to none, when there is a snapshot to apply to.
unused := {document.id | count(chosen) > 0; some document in documents.listed} - used
