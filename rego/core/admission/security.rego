# METADATA
# description: The Pod Security checks that the workload's pod fails, and the parts of a finding about them.
# custom:
#   needs: [secured]
package audit.core.admission.security

import data.audit.core.admission.pods
import data.audit.core.admission.subject
import data.audit.core.pod.workload

enforced := input._audit.local.pod_security

# The newest version's failures. Undefined unless the pod fails at every version that the server may use.
failures(template) := newest if {
	newest := kube.pod_security(template, enforced.level, enforced.versions[0])
	newest != []
	every version in array.slice(enforced.versions, 1, count(enforced.versions)) {
		kube.pod_security(template, enforced.level, version) != []
	}
}

# What the API server says of the pod, if no webhook changes it.
refused := failures(pods.admitted) if _fails_newest

# What it says even with the unset fields filled in.
forbidden := failures(pods.filled(pods.admitted)) if _fails_newest

# Most pods pass, and one call shows it.
_fails_newest if {
	enforced
	subject.judged
	kube.pod_security(pods.admitted, enforced.level, enforced.versions[0]) != []
}

# The workload's own pod would be admitted.
passes_alone if {
	pods.sidecars != []
	not failures(pods.own)
}

reasons(failed) := concat(", ", [failure.reason | some failure in failed])

note(failure) := $"{failure.reason}: {failure.detail}"

# The related locations of a finding: the Namespace's label, and these places in SidecarSets.
related(injected) := array.concat(
	[{"location": enforced.at, "message": "the level that the namespace enforces"}],
	[{"location": each, "message": concat(" ", [shape.read(each.object).label, "adds this"])} | some each in injected],
)

# The places of the forbidden values, in the workload or in a SidecarSet.
offending := {pods.at(path) | some failure in forbidden; some path in failure.fields}

# The first of them in the workload's own text, or else its pod spec.
at := {"object": workload.source.id, "path": path} if {
	path := inventory.first_written(workload.source.id, [each.path |
		some each in offending
		each.object == workload.source.id
	])
} else := workload.at(["spec"])
