# METADATA
# description: Each constraint held against each snapshot to which it applies.
package audit.core.constraint.results

import data.audit.core.constraint.criteria
import data.audit.core.constraint.documents
import data.audit.core.constraint.labels
import data.audit.core.constraint.limits
import data.audit.core.constraint.scope
import data.audit.core.constraint.static

# One for each row of the report. Status is pass, fail or error; an error that is not static has a problem.
listed := [object.union(result, {"constraint": id, "snapshot": cluster.id}) |
	not excess
	some cluster in documents.snapshots
	some id in scope.constraints[cluster.id]
	entry := limits.entries[id]
	result := unless_lost(outcome(entry, cluster.id), entry, cluster)
]

# A Node that could not be read may be the one that breaks the constraint. What fails on the others still fails.
unless_lost(result, entry, cluster) := {"status": "error", "problem": problem} if {
	cluster.lost
	result.status == "pass"
	not startswith(entry.name, "K8s.server.")
	problem := {"code": "malformed", "detail": "part of the input could not be read, and may hold more Nodes"}
} else := result

# Why there is too much to check, if there is.
excess := why if {
	why := limits.exceeded
} else := sprintf("the constraints make %d rows, over the limit of %d", [rows, limits.max_rows]) if {
	rows := sum([count(ids) | some ids in scope.constraints])
	rows > limits.max_rows
} else := sprintf("the constraints need %d comparisons, over the limit of %d", [comparisons, limits.max_checks]) if {
	comparisons > limits.max_checks
}

outcome(entry, cluster) := {"status": "error"} if {
	entry.id in static.broken
} else := node_set(nodeset.match(cluster, gpu_label(entry, cluster), entry.value)) if {
	static.grammar[entry.id] == "node-set"
} else := scalar(entry, lookups[question(entry, cluster)])

# The problem of a malformed snapshot has its own finding at the field.
reportable := [result |
	some result in listed
	result.status != "pass"
	not result.constraint in static.broken
	not result.problem.code == "malformed"
]

advisory := [result | some result in reportable; is_advisory(result)]

binding := [result | some result in reportable; not is_advisory(result)]

is_advisory(result) if documents.severity(limits.entries[result.constraint]) == "warning"

# Scalar readings

# AICR measures a GPU node, so among kubectl's Nodes its recipes speak of those. Other documents speak of all,
# or of those that have a label.
question(entry, cluster) := [cluster, entry.name, "gpu"] if {
	documents.is_aicr(documents.by_id[entry.document])
} else := [cluster, key, "labelled"] if {
	key := labels.compared[entry.id]
} else := [cluster, entry.name, "all"]

questions := [question(limits.entries[id], cluster) |
	some cluster, ids in scope.constraints
	some id in (ids - static.broken)
]

lookups := {key: _read(key[0], key[1], key[2]) | some key in {key | some key in questions}}

_read(cluster, name, nodes) := snapshot.read_label(cluster, name) if {
	nodes == "labelled"
} else := snapshot.read(cluster, name, nodes)

weights := {key: sum([weight(reading) | some reading in lookup.readings]) | some key, lookup in lookups}

# A long reading counts for more, as each row repeats it.
weight(reading) := 1 + floor(count(reading.value) / 1000)

comparisons := sum([weights[key] | some key in questions])

# A constraint must hold on every node. The row is that of the first node with an error, else the first that fails.
# Its `offending` readings are all those with that status, which `affected` nodes of `among` have.
scalar(entry, lookup) := {"status": "error", "problem": lookup.partial} if {
	lookup.partial
} else := object.union_n([lookup.readings[worst[0]], verdicts[worst[0]], extent]) if {
	grammar := static.grammar[entry.id]
	want := object.get(entry, "rounded", entry.value)
	verdicts := [judge(grammar, want, reading) | some reading in lookup.readings]
	present := {each.status | some each in verdicts}
	status := [each | some each in ["error", "fail", "pass"]; each in present][0]
	worst := [i | some i, each in verdicts; each.status == status]
	offending := [lookup.readings[i] | status != "pass"; some i in worst]
	extent := {
		"offending": offending,
		"affected": sum([reading.count | some reading in offending]),
		"among": sum([reading.count | some reading in lookup.readings]),
	}
}

judge(grammar, want, reading) := {"status": "error"} if {
	reading.problem
} else := verdict(compare(grammar, want, reading.value), reading.value)

compare("expression", want, actual) := constraint.match(want, actual)

compare("range", want, actual) := constraint.in_range(want, actual)

compare("helm", want, actual) := constraint.helm_accepts(want, actual)

verdict(comparison, actual) := {"status": "pass", "actual": actual} if {
	comparison.passed
} else := {"status": "error", "actual": actual, "problem": {"code": "not-a-version", "detail": comparison.error}} if {
	comparison.error
} else := {"status": "fail", "actual": actual}

# Node sets

gpu_label(entry, cluster) := "cloud.google.com/gke-accelerator" if {
	documents.is_strict(documents.by_id[entry.document])
} else := "cloud.google.com/gke-accelerator" if {
	criteria.agreed(cluster, "service", "K8s.node.provider") == "gke"
} else := "nvidia.com/gpu.present=true"

node_set(match) := {"status": "error", "problem": match.problem} if {
	match.problem
} else := {"status": "pass", "actual": sprintf("%d of %d GPU nodes match", [match.nodes, match.nodes])} if {
	match.offending == 0
} else := {"status": "fail", "node_set": match, "actual": sprintf(
	"%d of %d GPU nodes do not match: %s",
	[match.offending, match.nodes, offenders(match)],
)}

offenders(match) := concat(", ", match.offenders) if {
	match.offending == count(match.offenders)
} else := sprintf("%s and %d more", [concat(", ", match.offenders), match.offending - count(match.offenders)])
