# METADATA
# description: What follows, across the target, for each name that pods refer to and no object has.
# custom:
#   needs: [referring]
package audit.core.admission.absences

import data.audit.core.admission.beside
import data.audit.core.admission.listings
import data.audit.core.admission.references
import data.audit.core.view

_kinds := data.audit.catalog.admission.references

_facts := input.facts.references

# Each as audit.core.admission.references has it.
found := [reference | some fact in _facts; some reference in fact.absent; not _is_brought(reference)]

# An idle Helm hook is an input too, although no lookup finds it.
_is_brought(reference) if {
	not references.reserved(reference.kind, reference.name)
	reference.name in _names(reference)
}

_is_brought(reference) if {
	not references.reserved(reference.kind, reference.name)
	inventory.has_beside(_kinds[reference.kind].type, reference.namespace, reference.name)
}

# Why the object is known to be missing. Undefined if it may come from elsewhere.
proof(reference) := $`no {reference.kind} can be created whose name starts with "{prefix}"` if {
	references.reserved(reference.kind, reference.name)
	prefix := _kinds[reference.kind].reserved_prefix
} else := evidence if {
	evidence := listings.evidence(reference.kind, reference.namespace)
	not _may_be_hidden(reference)
}

_may_be_hidden(reference) if reference.namespace in _hiding_accounts

_may_be_hidden(reference) if {
	reference.namespace == ""
	_hides_classes
}

_may_be_hidden(reference) if {
	some name in _names(reference)
	view.not_known_yet(name)
}

_may_be_hidden(reference) if {
	some type in _kinds[reference.kind].created_by
	some item in shape.all(type)
	not item.snapshot
	references.scope(reference.kind, item.namespace) == reference.namespace
}

_may_be_hidden(reference) if beside.may_create(reference)

_may_be_hidden(_) if "" in _deployed_to_unseen

_may_be_hidden(reference) if {
	some namespace in _deployed_to_unseen
	reference.namespace in {"", namespace}
}

# A graph's node of a cluster-scoped kind leaves no gap when it is pending or fails.
_may_be_hidden(reference) if {
	reference.namespace == ""
	some code in kro.codes()
	code in data.audit.catalog.admission.hiding.graph_problems
	some type in data.audit.catalog.admission.hiding.graphs
	inventory.mentioning(type, reference.kind) != []
}

# Where the deployers that were not followed send their objects. The empty name is any namespace.
_deployed_to_unseen contains _destination(item, path) if {
	some type, path in data.audit.catalog.admission.hiding.deployers
	some item in shape.all(type)
	item.applied
	not item.snapshot
	not item.tried
}

_destination(item, path) := name if {
	name := inventory.at(view.at(item, path))
	is_string(name)
	regex.match(`^[a-z0-9-]+$`, name)
} else := ""

_hiding_accounts := {fact.namespace | some fact in _facts; fact.hides_accounts}

_hides_classes if _facts[_].hides_anything

# The nearest name that is in no workload's use and close enough to be what was meant.
meant(reference) := _nearest(reference, _names(reference))

# A built-in name is no evidence of a slip, but once the object is known to be missing it is worth a suggestion.
suggested(reference) := _nearest(reference, _names(reference) | {name | some name in _kinds[reference.kind].built_in})

_nearest(reference, names) := min({[distance, name] |
	some name in names
	abs(count(name) - count(reference.name)) <= 2
	not [reference.kind, reference.namespace, name] in _used
	distance := kube.name_distance(reference.name, name)
	distance <= _most_edits(min([count(name), count(reference.name)]))

	# shard-1 and shard-2 are siblings.
	_without_digits(name) != _without_digits(reference.name)
	not view.not_known_yet(name)
})[1]

_most_edits(length) := 1 if {
	length < 8
} else := 2

_without_digits(name) := regex.replace(name, `[0-9]`, "")

_used := {used | some fact in _facts; some used in fact.used}

_names(reference) := _names_by_scope[[reference.kind, reference.namespace]]

_names_by_scope := {[kind, namespace]: {item.name | some item in shape.list(_kinds[kind].type, namespace)} |
	some [kind, namespace] in {[each.kind, each.namespace] | some fact in _facts; some each in fact.absent}
}

# The other namespaces that have a ServiceAccount of the name.
elsewhere(reference) := sort(_account_namespaces[reference.name]) if reference.kind == "ServiceAccount"

_account_namespaces := pairs.group([[item.name, item.namespace] | some item in shape.all("ServiceAccount")])

# What the findings of both rules share. A Rollout's template may be that of a Deployment in a snapshot.
finding(reference, message) := {
	"at": reference.at,
	"subject": trim_space($"{reference.borrower} {reference.name}"),
	"message": message,
	"always": reference.borrower != "",
}
