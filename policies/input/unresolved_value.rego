# METADATA
# title: A value that the audit needs is a placeholder
# description: >-
#   A quantity, a count or a namespace holds a ${VARIABLE} or an encrypted value. Only the variables of a Flux
#   Kustomization that is followed are substituted, and only if they can be seen. Any other leaves the sum incomplete,
#   even if it has a default. An amount is left out with what defaults from it; a count, with its whole object.
#   A namespace such as {{ .Namespace }} or NAMESPACE is a placeholder too.
# custom:
#   level: warning
#   hides: object
#   help: >-
#     With Flux, audit the whole cluster, and pass a ConfigMap or Secret that is made elsewhere with --snapshot.
#     Otherwise substitute first, and pipe the result into audit.
#   kinds: [workload]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: ${REPLICAS}
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
package audit.rules.input.unresolved_value

import data.audit.core.operator.instances
import data.audit.core.pod.injectors
import data.audit.core.pod.workload
import data.audit.core.quota.cluster
import data.audit.core.quota.objects
import data.audit.core.reservation.sums as applications
import data.audit.core.view

object_findings contains _finding(problem) if some problem in array.concat(workload.problems, workload.left_out)

object_findings contains object.union(found, {"always": true}) if some found in injectors.placeholders

namespace_findings contains _finding(problem) if some problem in objects.problems

namespace_findings contains object.union(each, {"always": true}) if some each in applications.placeholders

namespace_findings contains {"at": each.at, "message": each.message, "always": true} if {
	some each in instances.placeholders
}

namespace_findings contains object.union(each, {"always": true}) if {
	some fact in input.facts.injector
	some each in fact.placeholders
}

target_findings contains _finding(problem) if some problem in injectors.problems

target_findings contains _finding(problem) if some problem in cluster.problems

target_findings contains _finding(problem) if some problem in injectors.unresolved

target_findings contains {"at": entry.at, "message": message, "always": true} if {
	some [tenant, entry] in input._audit.cluster.reservation.quota_entries
	entry.code == "unresolved"
	message := $`{tenant}: resourceQuotas.{entry.written} is "{entry.placeholder}", so that key is not checked`
}

_finding(problem) := {"at": problem.at, "message": message, "always": true} if {
	problem.code == "placeholder"
	message := $"{problem.of.label}: {view.complaint(problem)}"
}
