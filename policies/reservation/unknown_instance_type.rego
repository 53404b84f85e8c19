# METADATA
# title: Instance type is unknown
# description: >-
#   An application names an instance type that is not among the inputs, or that is invalid, so its size is unknown.
# custom:
#   level: error
#   hides: object
#   needs: [application]
#   help: Correct the name, or pass the cluster's instance types with --snapshot.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: VMInstance
#     metadata: {name: web, namespace: tenant-acme}
#     spec: {instanceType: u1.smal, external: false}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: vminstance}
#     spec: {application: {kind: VMInstance}}
#     ---
#     apiVersion: instancetype.kubevirt.io/v1beta1
#     kind: VirtualMachineClusterInstancetype
#     metadata: {name: u1.small}
#     spec: {cpu: {guest: 1}, memory: {guest: 2Gi}}
package audit.rules.reservation.unknown_instance_type

import data.audit.core.place
import data.audit.core.reservation.cozystack
import data.audit.core.reservation.sums
import data.audit.core.unfetched

namespace_findings contains finding if {
	not _awaits_fetch
	some failure in sums.failures
	failure.code == "unknown-instance-type"
	name := object.get(failure, "name", "")
	finding := {
		"at": failure.at,
		"message": sprintf("%s needs instance type %q, which %s", [failure.subject, name, reason(failure)]),
		"related": [{"location": place.of(type, ["spec"]), "message": "the instance type"} |
			type := inventory.get(cozystack.instance_type, "", name)
		],
	}
}

_awaits_fetch if {
	unfetched.may_hold_definitions
	inventory.count(cozystack.instance_type) == 0
}

reason(failure) := sprintf("is invalid: %s", [reservation.instance_type(type).problems[0].detail]) if {
	type := inventory.get(cozystack.instance_type, "", failure.name)
} else := sprintf("is not among the inputs: run `%s` and add `--snapshot cozystack.yaml`", [command]) if {
	inventory.count(cozystack.instance_type) == 0
	command := cozystack.export_command
} else := sprintf("is not among the inputs; did you mean %q?", [failure.suggestion]) if {
	failure.suggestion
} else := "is not among the inputs"
