# METADATA
# description: What each overlay inherits through spec.base and spec.mixins, whatever the cluster.
package audit.core.constraint.chains

import data.audit.core.constraint.documents

named := {key: found |
	some document in documents.listed
	key := [document.kind, document.name]
	found := [other | some other in documents.listed; key == [other.kind, other.name]]
}

# A name can be in both of AICR's API groups. The referrer's own group goes first.
resolve(from, kind, name) := found if {
	some found in named[[kind, name]]
	group(found) == group(from)
} else := named[[kind, name]][0]

group(document) := split(document.api_version, "/")[0]

# The overlay named base applies by itself, so naming it ends a chain just as naming nothing does.
has_base(overlay) if not overlay.base in {"", "base"}

parent(overlay) := resolve(overlay, "RecipeMetadata", overlay.base).id if {
	has_base(overlay)
} else := -1

# By overlay: its members are the overlay and then its ancestors, nearest first.
chain := constraint.chains({overlay.id: parent(overlay) | some overlay in documents.overlays})

# By overlay: the mixins that it names itself and that are in the input.
own_mixins := {overlay.id: found |
	some overlay in documents.overlays
	found := [{"id": mixin.id, "at": documents.at(overlay, ["spec", "mixins", i])} |
		some i, name in overlay.mixins
		name != ""
		mixin := resolve(overlay, "RecipeMixin", name)
	]
}

# The mixins of a whole chain.
mixins(id) := {mixin.id | some member in chain[id].members; some mixin in own_mixins[member]}

# By document and name: the first constraint of that name in spec.constraints. It is in an array of one, which
# object.union_n replaces where it would merge objects.
declared := {document.id: first |
	some document in documents.listed
	first := object.union_n([{entry.name: [entry]} |
		some entry in array.reverse(document.constraints)
		entry.list == "constraints"
	])
}

# The ids of the constraints that an overlay brings to a cluster: its own, its ancestors' and its mixins'.
brings(id) := inherited(chain[id].members) | {entry.id |
	some mixin in mixins(id)
	some entry in documents.by_id[mixin].constraints
}

inherited(members) := {entry.id |
	some depth, member in members
	descendants := array.slice(members, 0, depth)
	some entry in documents.by_id[member].constraints
	documents.in_force(entry)
	not replaced(entry, descendants)
}

# Within spec.constraints a descendant replaces an ancestor's constraint of the same name, even with a looser one.
replaced(entry, descendants) if {
	entry.list == "constraints"
	some descendant in descendants
	declared[descendant][entry.name]
}

# Mixins only add: a name that one declares may be in no overlay of the chain, and in no earlier mixin.
clashes contains {"at": mixin.at, "entry": entry, "earlier": earlier} if {
	some each in chain
	listed := [mixin | some member in array.reverse(each.members); some mixin in own_mixins[member]]
	listed != []
	in_order := array.concat(each.members, [mixin.id | some mixin in listed])
	last_to_first := array.reverse(in_order)

	# Regal takes `id` for an unbound variable, but `some` binds it.
	# regal ignore:prefer-some-in-iteration
	first := object.union_n([declared[id] | some id in last_to_first])
	some mixin in listed
	some name, [entry] in declared[mixin.id]
	[earlier] := first[name]
	earlier != entry
}
