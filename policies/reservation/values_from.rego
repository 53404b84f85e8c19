# METADATA
# title: Application takes values from elsewhere
# description: >-
#   Neither this check nor the cluster's reads valuesFrom, so a size that is set there is deployed but not reserved.
# custom:
#   level: warning
#   needs: [application]
#   kinds: [helm.toolkit.fluxcd.io/HelmRelease]
#   help: Move the values into spec.values.
#   example: |
#     apiVersion: helm.toolkit.fluxcd.io/v2
#     kind: HelmRelease
#     metadata:
#       name: bucket-logs
#       namespace: tenant-acme
#       labels: {apps.cozystack.io/application.group: apps.cozystack.io, apps.cozystack.io/application.kind: Bucket}
#     spec:
#       valuesFrom: [{kind: Secret, name: cozystack-values}, {kind: ConfigMap, name: sizes}]
package audit.rules.reservation.values_from

import data.audit.core.reservation.application

object_findings contains {"at": ["spec", "valuesFrom", i], "message": message} if {
	application.stored_type
	some i, source in input.spec.valuesFrom
	not source.name == "cozystack-values"
	message := $"{input._audit.label} takes values from {described(source)}, which its reservation leaves out"
}

described(source) := sprintf("%v %q", [source.kind, source.name]) if is_string(source.name)

else := "another object"
