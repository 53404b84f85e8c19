# METADATA
# description: The declarations among the inputs, by the type that they describe, and what is wrong with them.
package audit.core.reservation.declarations

import data.audit.core.place
import data.audit.core.reservation.cozystack

all_definitions := inventory.all(cozystack.definition_type)

all_reservations := inventory.all("audit.k8s.local/Reservation")

# Each maps a type to the documents that describe it, by name. Normally there is one.
definitions := pairs.group([[defined_type(each), each] | some each in by_name(all_definitions)])

reservations := pairs.group([[reserved_type(each), each] | some each in by_name(all_reservations)])

defined_type(definition) := cozystack.type_of(definition.spec.application.kind) if {
	is_string(definition.spec.application.kind)
}

# A group that holds a version, or a type in another case, still says which objects were meant, so that they are not
# passed over.
reserved_type(document) := min({type | some type in inventory.types(); lower(type) == lower(written)}) if {
	written := _written_type(document)
	inventory.count(written) == 0
} else := _written_type(document)

has_wrong_case(document) if reserved_type(document) != _written_type(document)

_written_type(document) := trim_prefix(concat("/", [without_version(group), document.spec.kind]), "/") if {
	names_kind(document)
	group := group_of(document)
	is_string(group)
}

names_kind(document) if {
	is_string(document.spec.kind)
	document.spec.kind != ""
}

has_workloads(document) if document.spec.workloads != null

group_of(document) := document.spec.group if document.spec.group != null

else := ""

# The group of an apiVersion. A bare version is that of the core group.
without_version(group) := regex.replace(group, `/.*|^v\d+((alpha|beta)\d+)?$`, "")

has_version(document) if {
	group := group_of(document)
	is_string(group)
	without_version(group) != group
}

# The order of the input must not decide which of two comes first.
by_name(documents) := [pair[1] | some pair in sort([[each._audit.label, each] | some each in documents])]

# The places of a definition's declaration and schema, and of a Reservation's declaration.
consumption(definition) := {"object": definition._audit.id, "path": ["spec", "consumption"], "cluster": true} if {
	definition.spec.consumption != null
}

schema(definition) := {"object": definition._audit.id, "path": ["spec", "application", "openAPISchema"], "text": true}

body(document) := place.of(document, ["spec"])

# Those of the documents for one type that disagree with the first.
rivals(documents) := [other | some other in documents; other.spec != documents[0].spec]

# Everything that makes a declaration invalid, whether or not an application uses it.
problems contains compile_problem(document, at, problem) if {
	some document in all_definitions
	at := consumption(document)
	some problem in reservation.compile(at).problems
}

problems contains compile_problem(document, at, problem) if {
	some document in all_reservations
	is_object(document.spec)
	at := body(document)
	some problem in reservation.compile(at).problems
}

problems contains problem_in(document, schema(document), sprintf("openAPISchema does not parse: %s", [why])) if {
	some document in all_definitions
	why := reservation.check_schema(schema(document))
}

problems contains problem_in(document, place.of(document, ["spec", "kind"]), "spec.kind does not name a kind") if {
	some document in all_reservations
	not names_kind(document)
}

problems contains problem_in(document, place.of(document, ["spec", "group"]), "spec.group is not a string") if {
	some document in all_reservations
	not is_string(group_of(document))
}

problems contains problem_in(document, place.of(document, ["spec", "group"]), detail) if {
	some document in all_reservations
	has_version(document)
	group := document.spec.group
	detail := sprintf("spec.group takes no version; write %.80q, not %.80q", [without_version(group), group])
}

# No group means the core group, so with a misspelt key the Reservation would match nothing.
problems contains problem_in(document, object.union(place.of(document, ["spec", key]), {"key": true}), detail) if {
	some document in all_reservations
	group_of(document) == ""
	is_object(document.spec)
	some key in (object.keys(document.spec) - {"group", "kind", "exempt", "let", "resources", "scale", "workloads"})
	detail := sprintf("it has no spec.group, and %.80q is not a field", [key])
}

problems contains problem_in(document, place.of(document, ["spec", "kind"]), detail) if {
	some document in all_reservations
	has_wrong_case(document)
	detail := $"it describes {_written_type(document)}, but the inputs spell that {reserved_type(document)}"
}

problems contains object.union(problem_in(rival, body(rival), detail), {"related": [related]}) if {
	some table in [definitions, reservations]
	some type, documents in table
	some rival in rivals(documents)
	detail := sprintf("%s describes %s too, with a different spec", [documents[0]._audit.label, type])
	related := {"location": body(documents[0]), "message": "the other one"}
}

problem_in(document, at, detail) := {
	"document": document._audit.label,
	"type": described_type(document),
	"at": at,
	"detail": detail,
}

described_type(document) := type if {
	type := defined_type(document)
} else := type if {
	type := reserved_type(document)
} else := ""

compile_problem(document, at, problem) := object.union(problem, problem_in(document, spot, problem.detail)) if {
	spot := object.union(problem.spot, place.below(at, object.get(problem.spot, "path", [])))
}
