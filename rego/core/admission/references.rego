# METADATA
# description: The ServiceAccount and the classes that the workload's pod names.
# custom:
#   needs: [referring]
package audit.core.admission.references

import data.audit.core.admission.subject
import data.audit.core.pod.workload
import data.audit.core.view

_kinds := data.audit.catalog.admission.references

# [[kind, field, name]]. A workload that is not judged still shows that a name is in use.
named := [[kind, field, name] |
	some [kind, field] in [
		["ServiceAccount", _account_field],
		["PriorityClass", "priorityClassName"],
		["RuntimeClass", "runtimeClassName"],
	]
	name := subject.written(field)
	is_string(name)
	name != ""
]

_account_field := "serviceAccountName" if {
	subject.written("serviceAccountName") != ""
} else := "serviceAccount"

# The names that no object of the target has, or can have.
absent := [{
	"kind": kind,
	"name": name,
	"namespace": scope(kind, input._audit.namespace),
	"at": workload.at(["spec", field]),
	"pods": subject.pods,
	"borrower": concat("", [input._audit.label | workload.source.id != input._audit.id]),
} |
	some [kind, field, name] in named
	not _exists(kind, name)
	not view.not_known_yet(name)

	# After the loop, which finds nothing in most workloads.
	# regal ignore:non-loop-expression
	subject.judged
]

_exists(kind, name) if {
	inventory.has(_kinds[kind].type, scope(kind, input._audit.namespace), name)
	not reserved(kind, name)
} else if {
	name in _kinds[kind].built_in
} else if {
	# Only the cluster can show that it has a reserved name after all.
	reserved(kind, name)
	some item in snapshot.objects(_kinds[kind].type)
	item.name == name
}

# The namespace in which the pods of a namespace find the objects of a kind.
scope(kind, namespace) := namespace if {
	_kinds[kind].namespaced
} else := ""

# The API server creates no object of this name but the built-in ones.
reserved(kind, name) if startswith(name, _kinds[kind].reserved_prefix)
