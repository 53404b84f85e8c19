# METADATA
# description: What cannot be known offline about the workload of the object phase.
package audit.core.quota.workload_gaps

import data.audit.core.pod.daemon
import data.audit.core.pod.effective
import data.audit.core.pod.injectors
import data.audit.core.pod.own
import data.audit.core.pod.workload
import data.audit.core.quota.charges
import data.audit.core.quota.claims
import data.audit.core.quota.counts
import data.audit.core.quota.gap
import data.audit.core.quota.implied
import data.audit.core.quota.nodes
import data.audit.core.view

_index := input._audit.local.quota

_label := input._audit.label

found contains gap.of_problem(problem) if some problem in workload.problems

found contains object.union(gap.of_problem(problem), {"message": message}) if {
	workload.spec
	some problem in workload.left_out
	message := $"{_label} is counted without one value: {view.complaint(problem)}"
}

found contains gap.reported("invalid-field", workload.item, workload.at(["spec"]), message) if {
	charges.unpriced
	message := $"{_label} is not counted: it asks for a resource that does not exist"
}

found contains injected if some injected in injectors.gaps

found contains gap.new("missing-reference", workload.item, at, message) if {
	workload.problems == []
	not workload.template
	ref := workload.item.spec.workloadRef
	at := view.at(workload.item, ["spec", "workloadRef"])
	message := $`{_label} takes its pods from "{ref.name}", which is not among the inputs or cannot be read`
}

found contains gap.new("missing-reference", workload.item, workload.at(["spec", "resourceClaims", i]), message) if {
	some i, entry in workload.spec.resourceClaims
	name := entry.resourceClaimTemplateName
	not _index.device_templates[name]
	message := $`{_label} uses the ResourceClaimTemplate "{name}", which is not among the inputs or cannot be read`
}

found contains gap.new("unknown-runtime-class", workload.item, workload.at(["spec", "runtimeClassName"]), message) if {
	name := workload.spec.runtimeClassName
	name != ""
	not workload.spec.overhead
	not effective.runtime_class
	message := $`{_label} is counted without the overhead of RuntimeClass "{name}", which is not among the inputs`
}

found contains gap.new(_why_no_nodes, workload.item, view.at(workload.item, ["kind"]), _unknown_nodes) if {
	daemon.per_node
	workload.spec
	not nodes.refused_placement
}

found contains gap.reported("invalid-field", workload.item, workload.at(["spec"]), _unknown_nodes) if {
	nodes.refused_placement
}

found contains gap.new(doubt.reason, workload.item, each.at, message) if {
	_index.quotas != []
	some each in implied.volume_claims
	some doubt in claims.doubts(each.claim)
	message := $"the {doubt.what} of a claim of {_label} is unknown: {doubt.why}"
}

found contains gap.new("unresolved-value", workload.item, workload.at(["spec", "priorityClassName"]), message) if {
	"PriorityClass" in _index.scopes
	contains(workload.spec.priorityClassName, "${")
	message := $"the priority class of {_label} is a placeholder, so the scoped quotas that it counts in are unknown"
}

found contains gap.new(gap.to_come[each.problem.code], workload.item, each.problem.at, message) if {
	workload.source.problems != []
	counts.judged
	some each in workload.to_come
	how := _left_out(each.part)
	message := $"{_label} is counted {how}: {view.complaint(each.problem)}"
}

found contains each if {
	undecided := _index.defaults.undecided
	counts.judged
	some each in undecided
	some c in effective.containers
	some kind in ["requests", "limits"]
	{"cpu", "memory"} - object.keys(c[kind]) != set()
}

found contains object.union(each, {"conflict": conflict}) if {
	some conflict in _index.defaults.conflicts
	some c in effective.containers
	_takes_default(c, conflict)
	not c.unknown[conflict.kind][conflict.name]
	cause := {"label": conflict.later.label, "snapshot": false}
	kind := trim_suffix(conflict.kind, "s")
	message := $"{conflict.earlier.label} and {cause.label} differ on the default {conflict.name} {kind}"
	each := gap.new("limit-range-conflict", cause, conflict.later.at, message)
}

# Defined only where a quota asks about that part.
_left_out("affinity") := "in no quota on CrossNamespacePodAffinity" if "CrossNamespacePodAffinity" in _index.scopes

_left_out("volumes") := "without the claims of any ephemeral volumes" if {
	regex.match(`(^|/)(requests\.storage|persistentvolumeclaims)$`, _index.quotas[_].limits[_].key)
}

_why_no_nodes := gap.to_come[nodes.daemon_placement.to_come] if {
	nodes.are_known
} else := "daemonset-without-nodes"

_unknown_nodes := $"{_label} is counted with no pods, as there is no Node among the inputs" if {
	not nodes.are_known
} else := $"{_label} is counted with no pods, as {nodes.daemon_placement.undeclared.why}" if {
	nodes.daemon_placement.undeclared
} else := $"{_label} is counted with no pods, as its placement cannot be read: {nodes.daemon_placement.error}" if {
	nodes.daemon_placement.error
} else := $"{_label} is counted without the Nodes that cannot be read" if {
	kube.unreadable_nodes() != []
}

_takes_default(c, conflict) if {
	given := _given(c)
	not given.limits[conflict.name]
	not given[conflict.kind][conflict.name]
}

_given(c) := c.given if {
	c.sidecar
} else := own.written(c)
