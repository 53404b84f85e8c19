# METADATA
# title: Application has no schema among the inputs
# description: >-
#   What an application reserves depends on the defaults of its schema, which change between releases. Without the
#   ApplicationDefinition, or the version of the CRD that it is written for, it is not evaluated.
# custom:
#   level: error
#   hides: object
#   needs: [application]
#   help: >-
#     Export the definitions and instance types from the cluster and pass the file with --snapshot, or name their
#     files in Cozystack's repository under snapshots and run audit fetch.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: VMDisk
#     metadata: {name: data, namespace: tenant-acme}
#     spec: {storage: 5Gi}
package audit.rules.reservation.no_definition

import data.audit.core.reservation.cozystack
import data.audit.core.reservation.sums
import data.audit.core.unfetched

namespace_findings contains object.union({"at": failure.at}, wording(failure.subject, failure.application.type)) if {
	not unfetched.may_hold_definitions
	some failure in sums.failures
	failure.code == "no-definition"
}

wording(subject, type) := {
	"message": sprintf("%s cannot be evaluated: %s does not have its version", [subject, kind.crd]),
	"help": sprintf("use one of %s, or update the CRD", [concat(", ", object.keys(kind.versions))]),
} if {
	kind := input._audit.cluster.reservation.kinds[type]
	kind.crd
} else := {
	"message": sprintf(
		"%s cannot be evaluated without the ApplicationDefinition of %s: run `%s` and add `--snapshot cozystack.yaml`",
		[subject, trim_prefix(type, cozystack.type_of("")), cozystack.export_command],
	),
	"help": cozystack.remote_help,
}
