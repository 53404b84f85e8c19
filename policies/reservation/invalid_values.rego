# METADATA
# title: Value has the wrong type
# description: >-
#   A value does not have the type that the application's schema gives it, so the cluster refuses the application.
# custom:
#   level: error
#   hides: object
#   needs: [application]
#   help: Write the value with the type that the schema asks for.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: VMDisk
#     metadata: {name: data, namespace: tenant-acme}
#     spec: {storage: 0.5}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: vmdisk}
#     spec:
#       application:
#         kind: VMDisk
#         openAPISchema: '{"properties": {"storage": {"x-kubernetes-int-or-string": true}}}'
package audit.rules.reservation.invalid_values

import data.audit.core.reservation.sums

namespace_findings contains {"at": failure.at, "message": message} if {
	some failure in sums.failures
	failure.code == "invalid-values"
	message := sprintf("%s has invalid values: %s%s", [failure.subject, sums.cause(failure), hint(failure)])
}

hint(failure) := sprintf("; write %s in quotes, or use a unit such as m", [failure.suggestion]) if failure.suggestion

else := ""
