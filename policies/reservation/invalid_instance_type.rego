# METADATA
# title: Instance type cannot be classified
# description: >-
#   The spec of an instance type does not say how much cpu and memory it takes, or of which class. It is treated as
#   absent.
# custom:
#   level: error
#   hides: yield
#   needs: [instancetype.kubevirt.io/VirtualMachineClusterInstancetype]
#   kinds: [instancetype.kubevirt.io/VirtualMachineClusterInstancetype]
#   help: Give it a whole cpu.guest and a memory.guest, and use hugepages or overcommit but not both.
#   example: |
#     apiVersion: instancetype.kubevirt.io/v1beta1
#     kind: VirtualMachineClusterInstancetype
#     metadata: {name: u1.small}
#     spec: {cpu: {guest: 0}, memory: {guest: 2Gi}}
package audit.rules.reservation.invalid_instance_type

object_findings contains finding if {
	some problem in reservation.instance_type(input._audit.id).problems
	finding := {
		"at": array.concat(["spec"], problem.spot.path),
		"message": sprintf("%s cannot be classified: %s", [input._audit.label, problem.detail]),
	}
}
