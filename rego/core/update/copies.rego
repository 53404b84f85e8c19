# METADATA
# description: The two copies of `input`, if it is of a built-in kind, as the API server would store them.
package audit.core.update.copies

_comparison := update.compare(input._audit.id)

before := _comparison.before

after := _comparison.after

# The values that differ: [{"path", "at", "name", "was", "is"}].
fields := _comparison.fields

# The API server would not have taken the earlier copy, so there is nothing to update.
never_created if {
	some error in update.earlier_errors(input._audit.id)
	error.rule in {"input/invalid-metadata", "input/misspelt-field", "input/no-such-kind", "quota/invalid-resources"}
	not _refuses_only_pods(error)
}

never_created if {
	input._audit.type in {"apps/DaemonSet", "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet"}
	not _selects_own_pods(before.spec)
}

never_created if {
	input._audit.type == "batch/Job"
	not before.spec.template.spec.restartPolicy in {"Never", "OnFailure"}
}

never_created if {
	input._audit.type in {"PersistentVolume", "PersistentVolumeClaim"}
	object.get(before.spec, "accessModes", []) == []
}

# A LimitRange gives its defaults to pods, so the workload that makes them is created.
_refuses_only_pods(error) if {
	input._audit.type != "Pod"
	"the default limit" in error.related
}

# The name is too long for a label of the pods, and not for the StatefulSet.
_refuses_only_pods(error) if {
	input._audit.type == "apps/StatefulSet"
	error.field == "metadata.name"
	count(input.metadata.name) <= 63
}

_selects_own_pods(spec) if {
	not spec.selector in {null, {}}
	not selector.error(spec.selector)
	selector.matches(spec.selector, object.get(spec.template, ["metadata", "labels"], {}))
}
