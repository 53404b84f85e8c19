# METADATA
# description: The target's cluster snapshots and their readings, for a rule in any phase.
package audit.lib.snapshots

# The AICR snapshots, or else the one made of kubectl's Nodes and version. Each has a name for messages, and a source
# that is "aicr" or "kubectl".
list := [object.filter(cluster, ["id", "name", "source"]) | some cluster in snapshot.list()]

# The text at a path such as GPU.smi.driver. It is undefined when lookup gives an error, so a rule that must not pass
# without the reading should use lookup or check.
reading(cluster, path) := lookup(cluster, path).value

# {"value": text}, or {"error": why} if the reading is missing or the nodes disagree on it.
lookup(cluster, path) := {"error": why} if {
	why := problems(cluster, path)[0]
} else := {"value": found[0]} if {
	found := values(cluster, path)
	count(found) == 1
} else := {"error": sprintf("the nodes have %d different values of %s", [count(values(cluster, path)), path])}

# The distinct values at a path, on the nodes that have one.
values(cluster, path) := [each.value | some each in snapshot.read(cluster.id, path, "all").readings; not each.problem]

# Holds the reading, on every node, against an AICR expression or a semver range: {"passed": true} or {"error": why}.
check(cluster, path, expression) := {"error": why} if {
	why := problems(cluster, path)[0]
} else := _worst([_compare(expression, value) | some value in values(cluster, path)])

# Why the reading cannot be said to meet the expression in every snapshot: a set of clauses, empty if it can. Having no
# snapshot is a reason too, so a rule built on this never passes for want of one.
unmet(path, expression) := {$"there is no snapshot to read {path} from"} if {
	list == []
} else := {_unmet(cluster, path, expression) | some cluster in list}

_unmet(cluster, path, expression) := $"{path} cannot be checked in {cluster.name}: {why}" if {
	why := check(cluster, path, expression).error
} else := $`{path} is {concat(", ", values(cluster, path))} in {cluster.name}, and must be {expression}` if {
	not check(cluster, path, expression).passed
}

# Why a path cannot be read in full; empty if it can.
problems(cluster, path) := array.concat(
	[found.partial.detail | found.partial],
	[each.problem.detail | some each in found.readings],
) if {
	found := snapshot.read(cluster.id, path, "all")
}

_compare(expression, value) := constraint.in_range(expression, value) if {
	constraint.is_range(expression)
} else := constraint.match(expression, value)

_worst(verdicts) := errors[0] if {
	errors := [verdict | some verdict in verdicts; verdict.error]
} else := {"passed": false} if {
	{"passed": false} in verdicts
} else := {"passed": true}
