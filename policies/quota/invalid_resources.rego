# METADATA
# title: The API server would refuse these resources or counts
# description: >-
#   A request is above its limit, a quantity or count cannot be read, or a field that the sums depend on has the wrong
#   shape. An object that cannot be read is left out, and its namespace is marked incomplete. It also fires for an
#   update strategy or an autoscaler's target that is refused, and for a whole workload that lacks an image or a claim
#   template's access modes.
# custom:
#   level: error
#   rests_on_sizes: true
#   hides: object
#   help: >-
#     Correct the value. Quantities are written like 500m, 2, 128Mi or 1.5Gi, and counts are unquoted whole numbers.
#   kinds: [workload]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {memory: 1GB}}}]
package audit.rules.quota.invalid_resources

import data.audit.core.pod.injectors
import data.audit.core.pod.validity
import data.audit.core.pod.workload
import data.audit.core.quota.cluster
import data.audit.core.quota.nodes
import data.audit.core.quota.objects
import data.audit.core.view

object_findings contains {"at": fault.at, "subject": fault.subject, "message": message, "related": fault.related} if {
	some fault in validity.faults
	message := $"the pods of {input._audit.label} will be refused: {fault.text}"
}

object_findings contains {"at": fault.at, "subject": fault.subject, "message": message, "help": fault.help} if {
	some fault in validity.workload_faults
	message := $"{input._audit.label} will be refused: {fault.text}"
}

object_findings contains {"at": workload.at(["spec"]), "message": message} if {
	why := nodes.refused_placement
	message := $"the placement of {input._audit.label} cannot be read: {why}"
}

object_findings contains _unreadable(problem) if some problem in workload.problems

namespace_findings contains _unreadable(problem) if some problem in objects.problems

target_findings contains _unreadable(problem) if some problem in cluster.problems

target_findings contains _unreadable(problem) if some problem in injectors.problems

# This claims every problem, whatever its code, but for a value to come and what a patch leaves out.
_unreadable(problem) := {"at": problem.at, "message": message, "always": true} if {
	view.refused(problem)
	not view.left_to_base(problem)
	message := $"{problem.of.label}: {view.complaint(problem)}"
}
