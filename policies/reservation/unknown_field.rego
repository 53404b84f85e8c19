# METADATA
# title: Application has a field that its schema lacks
# description: The field is ignored. If it is a misspelling, the default is what gets deployed and reserved.
# custom:
#   level: warning
#   needs: [application]
#   help: Correct the name of the field, or remove it.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: VMDisk
#     metadata: {name: data, namespace: tenant-acme}
#     spec: {storge: 5Gi}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: vmdisk}
#     spec:
#       application:
#         kind: VMDisk
#         openAPISchema: '{"properties": {"storage": {"default": "1Gi"}}}'
package audit.rules.reservation.unknown_field

import data.audit.core.reservation.sums

namespace_findings contains {"at": remark.at, "message": message} if {
	some remark in sums.remarks
	remark.code == "unknown-field"
	message := $"{remark.subject} sets {sums.field(remark)}, which its schema does not have{sums.hint(remark)}"
}

namespace_findings contains {"at": app.values, "message": message} if {
	some remark in sums.remarks
	app := remark.application
	message := sprintf("%s sets %d more fields that its schema does not have", [app.resource, app.outcome.unlisted])
}
