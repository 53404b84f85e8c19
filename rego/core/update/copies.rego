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
	some rule in update.earlier_errors(input._audit.id)
	rule in {"input/invalid-metadata", "input/misspelt-field", "input/no-such-kind", "quota/invalid-resources"}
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

_selects_own_pods(spec) if {
	not spec.selector in {null, {}}
	not selector.error(spec.selector)
	selector.matches(spec.selector, object.get(spec.template, ["metadata", "labels"], {}))
}
