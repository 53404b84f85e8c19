# METADATA
# title: Preset is unknown
# description: An application names a resource preset that Cozystack does not have, so its chart refuses it.
# custom:
#   level: error
#   hides: object
#   needs: [application]
#   help: Use a series (t1, c1, s1, u1 or m1), a dot and a size from nano to 4xlarge, as in t1.small.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: ExternalDNS
#     metadata: {name: dns, namespace: tenant-acme}
#     spec: {resourcesPreset: t1.smal}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: externaldns}
#     spec: {application: {kind: ExternalDNS}}
package audit.rules.reservation.unknown_preset

import data.audit.core.reservation.sums

namespace_findings contains {"at": failure.at, "message": message} if {
	some failure in sums.failures
	failure.code == "unknown-preset"
	message := sprintf("%s cannot be evaluated: %s%s", [failure.subject, failure.detail, sums.hint(failure)])
}
