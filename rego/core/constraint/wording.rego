# METADATA
# description: The finding for a result that is no pass. It reads the same as an error and as an advisory.
package audit.core.constraint.wording

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.results

# It is reported even on a document given as --snapshot: a constraint is a limit, and this one is not met.
finding(result) := {
	"at": place(result, entry),
	"message": _with_remediation(message(result, entry), entry.remediation),
	"subject": concat("", [documents.snapshots[result.snapshot].name | several_snapshots]),
	"label": concat("", [sprintf("found %s", [documents.quoted(result.value)]) | result.actual == result.value]),
	"related": related(result),
	"notes": _all_nodes(result),
	"unmet_constraint": _unmet(result, entry),
	"always": true,
} if {
	entry := limits.entries[result.constraint]
}

_with_remediation(text, remediation) := text if {
	remediation == ""
} else := $"{text} {remediation}" if {
	endswith(text, "?")
} else := $"{text}. {remediation}"

# What a report needs to show the constraints that fail on one reading as one finding.
_unmet(result, entry) := {
	"name": entry.name,
	"expected": entry.value,
	"remediation": entry.remediation,
	"document": label(entry),
	"snapshot": documents.snapshots[result.snapshot].name,
	"readings": [{"value": reading.value, "nodes": _first_nodes(reading), "count": reading.count} |
		some reading in result.offending
	],
} if {
	result.status == "fail"
	result.offending
} else := null

several_snapshots if count(documents.snapshots) > 1

place(result, entry) := entry.name_at if {
	result.problem.code != "not-a-version"
} else := entry.value_at

related(result) := [{"location": result.problem.at, "message": "in the snapshot"}] if {
	result.problem.at
} else := [{"location": result.at, "message": "the reading"} | result.at]

message(result, entry) := sprintf(
	"%s, which cannot be checked%s: %s",
	[demand(entry), cluster(result), reason(result)],
) if {
	result.problem
} else := sprintf(
	"%s, but it fails on %d of %d%s: %s",
	[demand(entry), result.node_set.offending, result.node_set.nodes, cluster(result), results.offenders(result.node_set)],
) if {
	result.node_set
} else := $"{demand(entry)}, but it fails on {_share(result)}{cluster(result)}: {_by_value(result)}" if {
	result.nodes
} else := sprintf(
	"helm install would refuse %s: its kubeVersion is %s, but the server is %s%s",
	[label(entry), expected(entry), documents.quoted(result.actual), cluster(result)],
) if {
	documents.by_id[entry.document].kind == "Chart"
} else := sprintf(
	"%s, but it is %s%s%s",
	[demand(entry), documents.quoted(result.actual), nodes(result), cluster(result)],
)

label(entry) := documents.by_id[entry.document].label

demand(entry) := sprintf("%s needs every GPU node to match %s", [label(entry), expected(entry)]) if {
	entry.name == documents.node_set_path
} else := sprintf("%s needs %s to be %s", [label(entry), entry.name, expected(entry)])

expected(entry) := trim_space(concat(" ", [documents.quoted(entry.value), entry.unit]))

reason(result) := concat("", [result.problem.detail, nodes(result)]) if {
	result.problem.code == "not-a-version"
} else := result.problem.detail

cluster(result) := sprintf(" in %s", [documents.snapshots[result.snapshot].name]) if {
	several_snapshots
} else := ""

nodes(result) := "" if {
	not result.node
} else := sprintf(" on node %s", [result.node]) if {
	result.affected == 1
} else := sprintf(" on node %s (the first of %d that do not pass)", [result.node, result.affected])

# Node labels

_max_named := 5

_max_noted := 100

_share(result) := "the one node with that label" if {
	result.among == 1
} else := $"{result.affected} of the {result.among} nodes with that label"

_first_nodes(reading) := array.slice(reading.nodes, 0, _max_named) if {
	reading.nodes
} else := [name | name := reading.node]

_by_value(result) := concat("; ", array.concat(named, rest)) if {
	named := [_value_on(reading, _max_named) | some reading in array.slice(result.offending, 0, _max_named)]
	others := count(result.offending) - _max_named
	rest := [text | others > 0; text := $"and {others} more"]
}

_value_on(reading, limit) := $`{documents.quoted(reading.value)} on {concat(", ", reading.nodes)}` if {
	reading.count <= limit
} else := $"{documents.quoted(reading.value)} on {named} and {reading.count - limit} more" if {
	named := concat(", ", array.slice(reading.nodes, 0, limit))
}

# The nodes of each value, where the message has no room for them all.
_all_nodes(result) := [_value_on(reading, _max_noted) | some reading in noted] if {
	result.nodes
	_outgrows_message(result)
	noted := array.slice(result.offending, 0, _max_noted)
} else := []

_outgrows_message(result) if result.offending[_max_named]

_outgrows_message(result) if result.offending[_].count > _max_named

# The message of an error names one node.
_outgrows_message(result) if {
	result.problem
	result.affected > 1
}
