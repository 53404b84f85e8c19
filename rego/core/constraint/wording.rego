# METADATA
# description: The finding for a result that is no pass. It reads the same as an error and as an advisory.
package audit.core.constraint.wording

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.results

# It is reported even on a document given as --snapshot: a constraint is a limit, and this one is not met.
finding(result) := {
	"at": place(result, entry),
	"message": concat(". ", [text | some text in [message(result, entry), entry.remediation]; text != ""]),
	"subject": concat("", [documents.snapshots[result.snapshot].name | several_snapshots]),
	"label": concat("", [sprintf("found %s", [documents.quoted(result.value)]) | result.actual == result.value]),
	"related": related(result),
	"always": true,
} if {
	entry := limits.entries[result.constraint]
}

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
